"""Heads: what turns a frame's planes into an answer. `hlac_spec.model.HEADS` names them.

A head's module has:

- `Records(model)`, which checks its part of a `ModelFile` and notes where things lie. It has
  `name_count`. A board receives only this class and what it uses, so these must suit MicroPython.
- `pack(design)`, its records as bytes, and `unpack(model)`, the same as fields of a `Design`.
- `answer(design, scene)`, the oracle: its part of a report, with `raw`, and `unfamiliar` if the
  head itself can tell.

`weights` is no head: it holds what the linear ones share.
"""
