"""Tables, held-out scores, coherence and diagnostics, as functions of arrays."""
