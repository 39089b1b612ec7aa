"""Stages from bytes to bytes: halving and local contrast.

An input row is word-aligned, and can be read up to a multiple of 8 bytes.
"""

from array import array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from micropython import const

    from hlac_device.viper.types import R1, R2, micropython, ptr8, ptr16, ptr32

_SCRATCH = const(19)

_WIDTH = const(4)
_RING = const(5)
_PITCH = const(6)
_SIZE = const(7)
_HEAD = const(8)
_SEEN = const(9)
_UPPER_ROW = const(10)
_RADIUS = const(10)
_RECIPROCAL = const(11)
_RELATIVE = const(12)
_OLDEST = const(13)

_EVEN_BYTES = const(0x00FF00FF)
#: What a difference from each local mean is multiplied by, in 1/256, to make it relative.
GAINS = array("H", (32768 // (mean + 8) for mean in range(256)))


@micropython.viper
def halve(base: int, node: ptr32, row: int) -> object:
    """Keep every first row, and average it with the second."""
    lower: R1 = row
    upper: R2 = node[_UPPER_ROW] + base
    end = ((node[_WIDTH] + 3) >> 2 << 3) + lower
    node[_SEEN] ^= 1
    if node[_SEEN]:
        while lower ^ end:
            ptr32(upper)[0] = ptr32(lower)[0]
            ptr32(upper)[1] = ptr32(lower)[1]
            lower += 8
            upper += 8
    out = ptr8(base + node[_HEAD])
    while lower ^ end:
        out[0] = (2 + ptr8(upper)[0] + ptr8(upper)[1] + ptr8(lower)[0] + ptr8(lower)[1]) >> 2
        out[1] = (2 + ptr8(upper)[2] + ptr8(upper)[3] + ptr8(lower)[2] + ptr8(lower)[3]) >> 2
        out[2] = (2 + ptr8(upper)[4] + ptr8(upper)[5] + ptr8(lower)[4] + ptr8(lower)[5]) >> 2
        out[3] = (2 + ptr8(upper)[6] + ptr8(upper)[7] + ptr8(lower)[6] + ptr8(lower)[7]) >> 2
        out = ptr8(int(out) + 4)
        lower += 8
        upper += 8
    return None


@micropython.viper
def slide_window(base: int, node: ptr32, row: int) -> object:
    """Replace the window's oldest row, and leave running totals of its columns in the scratch."""
    words = (node[_WIDTH] + 3) >> 2
    newest = ptr32(row)
    oldest = ptr32(base + node[_OLDEST])
    node[_OLDEST] += node[_PITCH]
    ring_end = node[_RING] + node[_SIZE]
    if node[_OLDEST] == ring_end:
        node[_OLDEST] = node[_RING]

    # The column sums of four pixels are two words: pixels 0 and 2, and pixels 1 and 3.
    evens = ptr32(base + ring_end)
    odds = ptr32(base + ring_end + node[_PITCH])
    i: R1 = words
    while i:
        i -= 1
        pixels: R2 = oldest[i]
        even = evens[i] - (pixels & _EVEN_BYTES)
        odd = odds[i] - (pixels >> 8 & _EVEN_BYTES)
        pixels = newest[i]
        oldest[i] = pixels
        evens[i] = (pixels & _EVEN_BYTES) + even
        odds[i] = (pixels >> 8 & _EVEN_BYTES) + odd

    # Totals start where the repeats of the first column leave off.
    out: R1 = base + ptr32(base)[_SCRATCH] + (node[_RADIUS] << 2)
    total: R2 = node[_RADIUS] * (evens[0] & 0xFFFF)
    ptr32(out)[0] = total
    halves = ptr16(evens)
    others = ptr16(odds)
    end = out + (words << 4)
    while out ^ end:
        total += halves[0]
        ptr32(out)[1] = total
        total += others[0]
        ptr32(out)[2] = total
        total += halves[1]
        ptr32(out)[3] = total
        total += others[1]
        ptr32(out)[4] = total
        halves = ptr16(int(halves) + 4)
        others = ptr16(int(others) + 4)
        out += 16
    return None


@micropython.viper
def subtract_means(base: int, node: ptr32, gains: ptr16) -> object:
    """Write the contrast of the window's middle row, from the totals of `slide_window`."""
    radius = node[_RADIUS]
    before = ptr32(base + ptr32(base)[_SCRATCH])
    after = ptr32(int(before) + (radius << 3) + 4)
    right = ptr32(int(before) + ((radius + node[_WIDTH] - 1) << 2))
    first = before[radius + 1] - before[radius]
    last = right[1] - right[0]
    x: R1 = 0
    while x ^ radius:
        before[x] = x * first
        right[x + 2] = right[x + 1] + last
        x += 1

    middle = node[_OLDEST] + radius * node[_PITCH]
    if middle >= node[_RING] + node[_SIZE]:
        middle -= node[_SIZE]
    centre = ptr8(base + middle)
    out = ptr8(base + node[_HEAD])
    reciprocal = node[_RECIPROCAL]
    x = node[_WIDTH]
    if node[_RELATIVE]:
        while x:
            x -= 1
            value: R2 = ((after[x] - before[x]) * reciprocal + (1 << 21)) >> 22
            value = ((centre[x] - value) * gains[value] + 32768) >> 8
            if value >> 8:
                value = ~(value >> 30)
            out[x] = value
    while x:
        x -= 1
        value = (((before[x] - after[x]) * reciprocal + ((257 << 21) - 1)) >> 22) + centre[x]
        if value >> 8:
            value = ~(value >> 30)
        out[x] = value
    return None
