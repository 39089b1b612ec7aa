"""One step of dilation or erosion, by a 3x3 cross or square."""

from hlac_device.layout import Kind, Morphology, Node

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hlac_device.viper.types import R1, R2, micropython, ptr32, uint


@micropython.viper
def morph(node: ptr32, up: ptr32, middle: ptr32, down: ptr32, start: int, inside: int) -> object:
    """Write the row at `start`. It is blank unless the middle row lies `inside` the frame."""
    # A cross takes the rows above and below after spreading sideways, a square before as well.
    # Going leftward, each word leaves its lowest bit for the next and gives its highest back.
    out = ptr32(start)
    next_out = ptr32(start + 4)
    i: R1 = (node[Node.WIDTH] + 31) >> 5
    carry = previous = 0
    if node[Node.KIND] & Kind.ERODE:
        gate = node[Morphology.SQUARE] - 1
        while i:
            i -= 1
            around = up[i] & down[i]
            here: R2 = (around | gate) & middle[i]
            next_out[i] = (int(uint(here) >> 31) | -2) & previous
            previous = (int(uint(here) >> 1) | carry) & here & around & (here << 1 | 1)
            carry = here << 31
        out[0] = previous & -2
    elif inside:
        gate = -node[Morphology.SQUARE]
        while i:
            i -= 1
            around = up[i] | down[i]
            here = around & gate | middle[i]
            next_out[i] = int(uint(here) >> 31) | previous
            previous = int(uint(here) >> 1) | carry | here << 1 | here | around
            carry = here << 31
        out[0] = previous
        here = node[Node.WIDTH] - 1
        i = here >> 5
        out[i] &= (2 << (here & 31)) - 1
        next_out[i] = 0
    else:
        while i:
            i -= 1
            out[i] = 0
    return None
