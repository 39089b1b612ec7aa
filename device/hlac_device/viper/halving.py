"""Means of 2x2 blocks. An input row is word-aligned, and can be read to a multiple of 8 bytes."""

from hlac_device.layout import Halve, Node

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hlac_device.viper.types import R1, R2, micropython, ptr8, ptr32


@micropython.viper
def halve(base: int, node: ptr32, row: int) -> object:
    """Keep every first row, and average it with the second."""
    lower: R1 = row
    upper: R2 = node[Halve.UPPER_ROW] + base
    end = ((node[Node.WIDTH] + 3) >> 2 << 3) + lower
    node[Node.SEEN] ^= 1
    if node[Node.SEEN]:
        while lower != end:
            ptr32(upper)[0] = ptr32(lower)[0]
            ptr32(upper)[1] = ptr32(lower)[1]
            lower += 8
            upper += 8
    out = ptr8(base + node[Node.NEWEST])
    while lower != end:
        out[0] = (2 + ptr8(upper)[0] + ptr8(upper)[1] + ptr8(lower)[0] + ptr8(lower)[1]) >> 2
        out[1] = (2 + ptr8(upper)[2] + ptr8(upper)[3] + ptr8(lower)[2] + ptr8(lower)[3]) >> 2
        out[2] = (2 + ptr8(upper)[4] + ptr8(upper)[5] + ptr8(lower)[4] + ptr8(lower)[5]) >> 2
        out[3] = (2 + ptr8(upper)[6] + ptr8(upper)[7] + ptr8(lower)[6] + ptr8(lower)[7]) >> 2
        out = ptr8(int(out) + 4)
        lower += 8
        upper += 8
    return None
