"""Benchmark suites. Each module has `run(options)`, which returns a table, and may have `plot(table)`."""
