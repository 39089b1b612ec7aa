"""The search for planes and weights whose sum fits counts or measurements.

`screening` narrows the `search_space` to a pool of candidates. `rows` and `windows` turn the pool
into a weighted regression, which `ridge` solves for every candidate at once. `selection` adds one
plane at a time, and `search` cross-validates all that.
"""
