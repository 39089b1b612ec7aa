"""What every model file starts and ends with: magic, version, length and a CRC-32."""

from binascii import crc32
from struct import calcsize, pack, unpack_from

from hlac_spec.errors import HlacError

ENVELOPE = "<4sHI"  # magic, version, length of the file


def seal(contents: bytes, magic: bytes, version: int) -> bytes:
    data = pack(ENVELOPE, magic, version, calcsize(ENVELOPE) + len(contents) + 4) + contents
    return data + pack("<I", crc32(data))


def unseal(data: bytes, magic: bytes, version: int) -> int:
    """Check a file's envelope and checksum. Returns the offset at which its contents start."""
    start = calcsize(ENVELOPE)
    if bytes(data[:4]) != magic[: len(data)] or not data:
        raise HlacError("not an hlac model")
    if len(data) < start + 4:
        raise HlacError("the model is truncated: %d bytes" % len(data))
    _, found, length = unpack_from(ENVELOPE, data)
    if found > version:
        raise HlacError("the model has format version %d; upgrade hlac to read it" % found)
    if len(data) < length:
        raise HlacError("the model is truncated: %d of %d bytes" % (len(data), length))
    stored = unpack_from("<I", data, len(data) - 4)[0]
    if len(data) != length or found < 1 or crc32(memoryview(data)[:-4]) != stored:
        raise HlacError("the model is corrupted: its checksum does not match")
    return start
