"""Reading a label file's bytes and text."""

from pathlib import Path

import charset_normalizer

from hlac.data.limits import MAX_LABEL_FILE_BYTES
from hlac_spec.errors import HlacError


def read_bytes(path: Path) -> bytes:
    """The file's contents. Like `read_text`, it leaves naming the file to the caller."""
    try:
        if path.stat().st_size > MAX_LABEL_FILE_BYTES:
            raise HlacError(f"a label file may hold {MAX_LABEL_FILE_BYTES >> 20} MB at most")
        return path.read_bytes()
    except OSError as error:
        raise HlacError(str(error.strerror)) from error


def read_text(path: Path) -> str:
    """The file's text, in whatever encoding it was saved."""
    match = charset_normalizer.from_bytes(read_bytes(path)).best()
    if match is None:
        raise HlacError("this is not a text file")
    return str(match)
