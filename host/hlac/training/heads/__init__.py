"""The heads: the ways from a frame's planes to an answer. Each is a module with a `fit`.

`fit(examples, budget, progress)` returns a `Fit`. The budget is in Cortex-M4 instructions a pixel,
and has to cover the guards too.
"""
