"""Users' images and labels. `hlac.data.images` imports without the dataset readers."""

from typing import TYPE_CHECKING

import lazy_loader

if TYPE_CHECKING:
    from hlac.data.dataset import Dataset, load_dataset

__all__ = ["Dataset", "load_dataset"]

__getattr__, _, _ = lazy_loader.attach(__name__, submod_attrs={"dataset": __all__})
