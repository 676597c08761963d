"""Benchmarks. Each times this library beside a peer in one run, once their results agree."""
