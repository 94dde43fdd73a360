"""Plumbing that every part may use: compiling, threads, progress and safe writing."""
