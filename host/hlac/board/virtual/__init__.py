"""The virtual board: MicroPython's unix port behind a pseudo-terminal."""
