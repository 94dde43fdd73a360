"""Plumbing that every part may use: compiling, threads, Dask, progress, safe writing and the figures' style."""
