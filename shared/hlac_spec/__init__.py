"""The definition of what `hlac` computes.

`errors`, `formats`, `limits`, `planes` and `model` also run on MicroPython. The rest is for hosts.
"""
