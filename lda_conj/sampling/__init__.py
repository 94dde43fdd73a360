"""The Gibbs chain: its state, its schedule, the compiled kernels, and the back ends that run them."""
