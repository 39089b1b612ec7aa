"""One step of dilation or erosion, by a 3x3 cross or square."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from micropython import const

    from hlac_device.viper.types import R1, R2, micropython, ptr32, uint

_KIND = const(0)
_WIDTH = const(4)
_SQUARE = const(10)

_DILATE = const(4)


@micropython.viper
def morph(node: ptr32, up: ptr32, middle: ptr32, down: ptr32, start: int, inside: int) -> object:
    """Write the row at `start`. It is blank unless the middle row lies `inside` the frame."""
    # A cross takes the rows above and below after spreading sideways, a square before as well.
    # Going leftward, each word leaves its lowest bit for the next and gives its highest back.
    out = ptr32(start)
    next_out = ptr32(start + 4)
    i: R1 = (node[_WIDTH] + 31) >> 5
    carry = previous = 0
    if node[_KIND] ^ _DILATE:
        gate = node[_SQUARE] - 1
        while i:
            i -= 1
            around = up[i] & down[i]
            here: R2 = (around | gate) & middle[i]
            next_out[i] = (int(uint(here) >> 31) | -2) & previous
            previous = (int(uint(here) >> 1) | carry) & here & around & (here << 1 | 1)
            carry = here << 31
        out[0] = previous & -2
    elif inside:
        gate = -node[_SQUARE]
        while i:
            i -= 1
            around = up[i] | down[i]
            here = around & gate | middle[i]
            next_out[i] = int(uint(here) >> 31) | previous
            previous = int(uint(here) >> 1) | carry | here << 1 | here | around
            carry = here << 31
        out[0] = previous
        here = node[_WIDTH] - 1
        i = here >> 5
        out[i] &= (2 << (here & 31)) - 1
        next_out[i] = 0
    else:
        while i:
            i -= 1
            out[i] = 0
    return None
