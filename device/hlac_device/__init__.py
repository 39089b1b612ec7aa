"""The runtime: load a model, feed it rows, read the answer. For MicroPython and CPython."""
