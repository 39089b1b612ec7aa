"""Arithmetic that heads and guards share."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hlac_device.viper.types import micropython, ptr8


@micropython.viper
def read16(model: ptr8, at: int) -> int:
    return ((model[at + 1] << 8 | model[at]) ^ 0x8000) - 0x8000


@micropython.viper
def log2(value: int) -> int:
    """1024 log2(value), for a value of at least 1."""
    result = 0
    while value >> result >> 1:
        result += 1
    value = value >> (result - 14) if result > 14 else value << (14 - result)
    for _ in range(10):
        value = value * value >> 14
        result += result + (value >> 15)
        value >>= value >> 15
    return result
