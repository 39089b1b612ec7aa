"""Pixel formats, and how a channel's weights apply to each."""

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
    return width * (1 if fmt == GREY else 3 if fmt == RGB888 else 2)


def has_colour(fmt: int) -> bool:
    return fmt > MONO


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
