"""The colour-plate reader of Chen and Hsu, in integers. `reader.PlateReader` joins the stages."""

import gc
import sys

# Garbage would scatter the reader's code over a small heap, leaving no room for its state.
if sys.implementation.name == "micropython":
    gc.collect()
