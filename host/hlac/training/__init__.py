"""Training. `train` and `train_dataset` check their input and hand it to the task's trainer."""

from hlac.training.dispatch import train, train_dataset

__all__ = ["train", "train_dataset"]
