"""The parts of `benchmark_speed.py`, one an interface."""
