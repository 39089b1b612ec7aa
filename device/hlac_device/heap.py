"""Leaving a small heap fit for use after a model is loaded."""

import gc
import os
import sys


class Collecting:
    """Collects often meanwhile. Otherwise what outlives the garbage lies scattered over the heap,
    and leaves no room for the state."""

    def __enter__(self) -> None:
        self._threshold = gc.threshold() if hasattr(gc, "threshold") else 0
        if self._threshold:
            gc.threshold(max(2048, gc.mem_free() >> 5))

    def __exit__(self, *error: object) -> None:
        if self._threshold:
            gc.threshold(self._threshold)


def unload_planner() -> None:
    """The code that checks and plans a model is a third of the runtime, and is needed once."""
    if sys.implementation.name != "micropython":
        return
    try:
        os.stat(str(sys.modules["hlac_device.plan"].__file__))
    except (OSError, AttributeError):
        return  # it is frozen, or was lent to RAM and cannot be imported again
    for package, names in ("hlac_device", "plan stages"), ("hlac_spec", "envelope model planes"):
        for name in names.split():
            del sys.modules[package + "." + name]
            delattr(sys.modules[package], name)
    gc.collect()
