"""Local contrast: each pixel's difference from the mean of a square window.

An input row is word-aligned, and can be read up to a multiple of 8 bytes.
"""

from array import array

from hlac_device.layout import Contrast, Header, Node

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hlac_device.viper.types import R1, R2, micropython, ptr8, ptr16, ptr32


_EVEN_BYTES = 0x00FF00FF
#: What a difference from each local mean is multiplied by, in 1/256, to make it relative.
GAINS = array("H", (32768 // (mean + 8) for mean in range(256)))


@micropython.viper
def _slide_window(base: int, node: ptr32, row: int) -> object:
    """Replace the window's oldest row, and leave running totals of its columns in the scratch."""
    words = (node[Node.WIDTH] + 3) >> 2
    newest = ptr32(row)
    oldest = ptr32(base + node[Contrast.OLDEST])
    node[Contrast.OLDEST] += node[Node.PITCH]
    ring_end = node[Node.RING] + node[Node.RING_BYTES]
    if node[Contrast.OLDEST] == ring_end:
        node[Contrast.OLDEST] = node[Node.RING]

    # The column sums of four pixels are two words: pixels 0 and 2, and pixels 1 and 3.
    evens = ptr32(base + ring_end)
    odds = ptr32(base + ring_end + node[Node.PITCH])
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
    out: R1 = base + ptr32(base)[Header.SCRATCH] + (node[Contrast.RADIUS] << 2)
    total: R2 = node[Contrast.RADIUS] * (evens[0] & 0xFFFF)
    ptr32(out)[0] = total
    halves = ptr16(evens)
    others = ptr16(odds)
    end = out + (words << 4)
    while out != end:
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
def _subtract_means(base: int, node: ptr32, gains: ptr16) -> object:
    """Write the contrast of the window's middle row, from the totals of `_slide_window`."""
    radius = node[Contrast.RADIUS]
    before = ptr32(base + ptr32(base)[Header.SCRATCH])
    after = ptr32(int(before) + (radius << 3) + 4)
    right = ptr32(int(before) + ((radius + node[Node.WIDTH] - 1) << 2))
    first = before[radius + 1] - before[radius]
    last = right[1] - right[0]
    x: R1 = 0
    while x != radius:
        before[x] = x * first
        right[x + 2] = right[x + 1] + last
        x += 1

    middle = node[Contrast.OLDEST] + radius * node[Node.PITCH]
    if middle >= node[Node.RING] + node[Node.RING_BYTES]:
        middle -= node[Node.RING_BYTES]
    centre = ptr8(base + middle)
    out = ptr8(base + node[Node.NEWEST])
    reciprocal = node[Contrast.RECIPROCAL]
    x = node[Node.WIDTH]
    if node[Contrast.RELATIVE]:
        while x:
            x -= 1
            value: R2 = ((after[x] - before[x]) * reciprocal + (1 << 21)) >> 22
            value = ((centre[x] - value) * gains[value] + 32768) >> 8
            if value >> 8:
                value = ~(value >> 30)  # as a byte, 0 if negative and else 255
            out[x] = value
    while x:
        x -= 1
        value = (((before[x] - after[x]) * reciprocal + ((257 << 21) - 1)) >> 22) + centre[x]
        if value >> 8:
            value = ~(value >> 30)  # as a byte, 0 if negative and else 255
        out[x] = value
    return None


@micropython.viper
def take_contrast(base: int, node: ptr32, row: int, gains: ptr16) -> object:
    """With no `row`, take the last one again. Rows come out once SEEN exceeds the radius."""
    if not row:
        row = node[Contrast.OLDEST] + base - node[Node.PITCH]
        if node[Contrast.OLDEST] == node[Node.RING]:
            row += node[Node.RING_BYTES]
    # The first row also stands for the rows above the frame.
    copies = 1 if node[Node.SEEN] else node[Contrast.RADIUS] + 1
    while copies:
        _slide_window(base, node, row)
        copies -= 1
    node[Node.SEEN] += 1
    if node[Node.SEEN] > node[Contrast.RADIUS]:
        node[Node.SEEN] = node[Contrast.RADIUS] + 1
        _subtract_means(base, node, gains)
    return None
