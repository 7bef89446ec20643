"""Benchmarks. `benchmarks/run` runs them all."""
