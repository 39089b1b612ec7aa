"""The definition of what `hlac` computes.

`envelope`, `errors`, `formats`, `limits`, `planes` and `model` also run on MicroPython.
"""
