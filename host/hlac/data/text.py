"""Reading a label file's text, and comparing the names in it."""

import re
import unicodedata
from functools import lru_cache
from pathlib import Path

import ftfy

from hlac.data.limits import MAX_LABEL_FILE_BYTES
from hlac_spec.errors import HlacError

_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\u2060\ufeff]")


def tidy(name: object) -> str:
    """`name` as it looks: without control characters or extra spaces, and with accents composed."""
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", str(name)).split()))


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """What is left of `name` for comparing, once letter case and width are gone too."""
    return unicodedata.normalize("NFKC", tidy(name)).casefold()


def _read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_LABEL_FILE_BYTES:
            raise HlacError(f"a label file may hold {MAX_LABEL_FILE_BYTES >> 20} MB at most")
        return path.read_bytes()
    except OSError as error:
        raise HlacError(str(error.strerror)) from error


def decode_text(data: bytes) -> tuple[str, str]:
    """The text, and which of UTF-8, UTF-16, Windows-1252 and Mac Roman it was taken to be in.

    Statistical detectors know more encodings, but misread short files, valid UTF-8 included.
    """
    try:
        return ftfy.guess_bytes(data)
    except UnicodeDecodeError as error:
        raise HlacError("the text is damaged or cut short") from error


def read_text(path: Path) -> str:
    """The file's text, without control characters. Errors leave naming the file to the caller."""
    text, _ = decode_text(_read_bytes(path))
    return _INVISIBLE.sub("", text)
