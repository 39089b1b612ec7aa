"""Training. `pipeline.py` is the way from labelled pictures to a model, for every task."""

from hlac.training.options import check_options
from hlac.training.pipeline import train, train_dataset

__all__ = ["check_options", "train", "train_dataset"]
