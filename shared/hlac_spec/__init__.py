"""The definition of what `hlac` computes.

`envelope`, `errors`, `formats`, `limits`, `planes`, `model` and each head's `Records` also run on
MicroPython.
"""
