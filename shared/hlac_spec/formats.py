"""Pixel formats, and how a channel's weights apply to each."""

from hlac_spec.errors import HlacError

GREY = 0
MONO = 1  # one bit a pixel, least significant bit first; a set bit is 255
RGB565_LE = 2
RGB565_BE = 3
YUV422 = 4  # Y0 U Y1 V, full range
RGB888 = 5

NAMES = ("grey", "mono", "rgb565le", "rgb565be", "yuv422", "rgb888")


def row_bytes(fmt: int, width: int) -> int:
    """The bytes that hold the first `width` pixels of a row."""
    if fmt == MONO:
        return (width + 7) >> 3
    if fmt == YUV422:
        return (width + 1) >> 1 << 2
    if fmt == GREY:
        return width
    return width * (3 if fmt == RGB888 else 2)


def checked_stride(fmt: int, width: int, stride: int) -> int:
    """The bytes from one row to the next. A `stride` of 0 means that rows have no padding."""
    least = row_bytes(fmt, width)
    if stride and stride < least:
        raise HlacError("a stride of %d bytes is shorter than a row" % stride)
    return stride or least


def has_colour(fmt: int) -> bool:
    return fmt not in (GREY, MONO)


def _toward_zero(scaled: int) -> int:
    return scaled >> 8 if scaled >= 0 else -(-scaled >> 8)


def component_weights(fmt: int, channel: "tuple[int, int, int, int]") -> "tuple[int, ...]":
    """`(a, b, c, bias)`: a pixel's value is `clamp((a*p0 + b*p1 + c*p2 + bias) >> 8, 0, 255)`.

    The components p are R, G, B; or Y, U, V; or the grey value and two zeros.
    """
    red, green, blue, offset = channel
    bias = offset * 256 + 128
    if not has_colour(fmt):
        return red + green + blue, 0, 0, bias
    if fmt != YUV422:
        return red, green, blue, bias
    u = _toward_zero(454 * blue - 88 * green)
    v = _toward_zero(359 * red - 183 * green)
    return red + green + blue, u, v, bias - 128 * (u + v)
