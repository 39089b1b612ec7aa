"""One step of dilation or erosion, by a 3x3 cross or square."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    import micropython
    from micropython import const

    from hlac_device.viper.types import R1, R2, ptr32, uint

_KIND = const(0)
_PARENT = const(1)
_WIDTH = const(4)
_RING = const(5)
_PITCH = const(6)
_SIZE = const(7)
_HEAD = const(8)
_SEEN = const(9)
_SQUARE = const(10)

_DILATE = const(4)


@micropython.viper
def morph(base: int, at: int) -> object:
    base <<= 2
    node = ptr32(base + at)
    parent: R1 = base + node[_PARENT]
    row: R2 = ptr32(parent)[_HEAD]
    down = ptr32(row + base)
    if not row ^ ptr32(parent)[_RING]:
        row += ptr32(parent)[_SIZE]
    row -= ptr32(parent)[_PITCH]
    middle = ptr32(row + base)
    if not row ^ ptr32(parent)[_RING]:
        row += ptr32(parent)[_SIZE]
    up = ptr32(row - ptr32(parent)[_PITCH] + base)
    inside = ptr32(parent)[_SEEN] >> 1 & 1
    node[_SEEN] = (node[_SEEN] & 1) << 1 | inside

    # A cross takes the rows above and below after spreading sideways, a square before as well.
    # Going leftward, each word leaves its lowest bit for the next and gives its highest back.
    out = ptr32(base + node[_HEAD])
    words = (node[_WIDTH] + 31) >> 5
    i: R1 = words
    gate = -node[_SQUARE]
    if node[_KIND] ^ _DILATE:
        gate = ~gate
        carry = 0
        previous = 0
        while i:
            i -= 1
            around = up[i] & down[i]
            here: R2 = (around | gate) & middle[i]
            out[i + 1] = previous & (int(uint(here) >> 31) | -2)
            previous = (int(uint(here) >> 1) | carry) & (here << 1 | 1) & here & around
            carry = here << 31
        out[0] = previous & -2
    elif inside:
        carry = 0
        previous = 0
        while i:
            i -= 1
            around = up[i] | down[i]
            here = around & gate | middle[i]
            out[i + 1] = int(uint(here) >> 31) | previous
            previous = int(uint(here) >> 1) | carry | here << 1 | here | around
            carry = here << 31
        out[0] = previous
        out[words] = 0
        out[words - 1] &= (int(2) << ((node[_WIDTH] - 1) & 31)) - 1
    else:
        while i:
            i -= 1
            out[i] = 0
    return None
