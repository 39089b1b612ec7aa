"""What a model is asked to do."""

from enum import StrEnum


class Task(StrEnum):
    """Each equals the word for it in options and in JSON. Only a model file holds a number."""

    COUNT = "count"
    MEASURE = "measure"
    CLASSIFY = "classify"
