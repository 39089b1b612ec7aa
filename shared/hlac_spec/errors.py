"""The one error type that users see."""


class HlacError(ValueError):
    """Input that cannot be used. The message names the cause."""
