"""Users' images and labels. `hlac.data.images` imports without the dataset readers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hlac.data.dataset import Dataset, load_dataset

__all__ = ["Dataset", "load_dataset"]


def __getattr__(name: str) -> Any:
    if name in __all__:
        return getattr(import_module("hlac.data.dataset"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
