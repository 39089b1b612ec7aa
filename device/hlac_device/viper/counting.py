"""Counting the 25 masks along one row.

At displacement 1, a pixel with eight foreground neighbours matches every mask, so those are counted
eight at a time. Each other pixel adds one to a tally of 3x3 neighbourhoods, which becomes counts at
the end of the frame. Greater displacements take 25 ANDs and bit counts a word.
"""

from hlac_device.layout import CODE_CENTRE, MASK_BITS, Count, Header, Node
from hlac_spec.masks import MASK_COUNT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hlac_device.viper.types import R1, R2, micropython, ptr8, ptr16, ptr32, uint


# Where the parts of TABLES start.
_LOWEST_BIT = 256
_ONE = 512
_OTHER = _ONE + MASK_COUNT

#: What `count_words` uses of the scratch: a word for each pixel of a neighbourhood.
NEIGHBOURS_BYTES = 4 * 9


def _tables() -> bytearray:
    """The number of bits in each byte, the place of its lowest, then the two bits of each mask."""
    tables = bytearray(_ONE)
    for k in range(1, 256):
        tables[k] = tables[k >> 1] + (k & 1)
        tables[_LOWEST_BIT + k] = 0 if k & 1 else tables[_LOWEST_BIT + (k >> 1)] + 1
    return tables + MASK_BITS


TABLES = _tables()

# A window holds ten pixels of each row: upper, lower, then middle.
_ROWS = 1 | 1 << 10 | 1 << 20
_GATHER_ROWS = 1 | 1 << 7 | 1 << 14


@micropython.viper
def tally_row(base: int, node: ptr32, up: ptr8, middle: ptr8, down: ptr8, tables: ptr8) -> object:
    word_before = ptr32(int(middle) - 4)
    lowest_bit = ptr8(int(tables) + _LOWEST_BIT)
    tally = base + node[Count.TALLY]
    interior_pixels = node[Count.INTERIOR]

    i: R1 = (node[Node.WIDTH] + 31) >> 5 << 2
    while i > 0:
        if not i & 3:
            i >>= 2
            while i and not word_before[i]:
                i -= 1
            if not i:
                break
            i <<= 2
        if not middle[i - 1]:
            i -= 1
            continue
        # Slide leftward a byte at a time, for as long as there is foreground. The eight centres
        # are the byte's upper seven pixels and the lowest of the byte before.
        window: R2 = down[i] << 10 | up[i]
        while True:
            i -= 1
            window = (window & 3 * _ROWS) << 8
            window = (middle[i] << 10 | down[i]) << 10 | up[i] | window
            place = i
            seen = window
            solid: R1 = (window >> 10 & window) >> 10 & window
            interior: R1 = (solid >> 1 & solid) >> 1 & solid
            if interior:
                interior_pixels = tables[interior] + interior_pixels
            edge: R1 = window >> 21 & 255 ^ interior
            while edge:
                x: R2 = lowest_bit[edge]
                cell: R2 = ((seen >> x & 7 * _ROWS) * _GATHER_ROWS >> 14 & 511) + tally
                ptr8(cell)[0] = ptr8(cell)[0] + 1
                if not ptr8(cell)[0]:
                    for mask in range(MASK_COUNT):
                        code = cell - tally
                        if code >> tables[_ONE + mask] & code >> tables[_OTHER + mask] & 1:
                            ptr32(base + node[Count.COUNTS])[mask] += 256
                edge = (edge - 1) & edge
            i = place
            window = seen
            if not window & 1 << 20 and not middle[i - 1]:
                break
    node[Count.INTERIOR] = interior_pixels
    return None


@micropython.viper
def fold_tally(at: int, scratch: int, state: ptr32, tables: ptr8) -> object:
    """Move a tally into the counts. A mask matches every neighbourhood that contains it, so each
    cell gathers its supersets, one bit of the code at a time, in 16-bit halves of the scratch."""
    base = int(state)
    node = ptr32(base + at)
    sums = ptr32(base + scratch)
    cells = base + node[Count.TALLY] + CODE_CENTRE
    i: R1 = 128
    while i:
        i -= 1
        pair: R2 = (((i & 64) + i) << 1) + cells
        sums[i] = ptr8(pair)[1] * 0x10001 + ptr8(pair)[0]
        ptr16(pair)[0] = 0
    span = 1
    while span < 128:
        i = 0
        while not i >> 7:
            cell: R2 = (i << 2) + int(sums)
            ptr32(cell)[0] = ptr32(cell)[span] + ptr32(cell)[0]
            i = ((i | span) + 1 | span) ^ span
        span <<= 1
    counts = ptr32(base + node[Count.COUNTS])
    for mask in range(MASK_COUNT):
        code = 1 << tables[_ONE + mask] | 1 << tables[_OTHER + mask]
        counts[mask] += ptr16(sums)[code & 127 | code >> 1 & 128] + node[Count.INTERIOR]
    node[Count.INTERIOR] = 0
    return None


@micropython.viper
def count_words(
    state: ptr32,
    node: ptr32,
    counts: ptr32,
    centre_row: int,
    up: int,
    middle: int,
    down: int,
    first_word: int,
    end_word: int,
    tables: ptr8,
) -> object:
    """Count the masks centred on the bits of `centre_row`, which are among those of `middle`."""
    reach = node[Count.DISPLACEMENT]
    back = 32 - reach
    ones = ptr8(int(tables) + _ONE)
    others = ptr8(int(tables) + _OTHER)
    neighbours = ptr32(int(state) + state[Header.SCRATCH])
    fives = 0x11111111
    fives *= 5

    for word in range(first_word, end_word):
        left = (word << 2) - 4
        centres = ptr32(centre_row)[word]
        if not centres:
            continue
        out: R2 = int(neighbours)
        for k in range(3):  # in the order of a neighbourhood's code
            row: R1 = left + (middle if k >> 1 else down if k else up)
            here = ptr32(row)[1]
            ptr32(out)[0] = (int(uint(ptr32(row)[0]) >> back) | here << reach) & centres
            ptr32(out)[1] = here & centres
            ptr32(out)[2] = (int(uint(here) >> reach) | ptr32(row)[2] << back) & centres
            out += 12
        mask: R1 = MASK_COUNT
        while mask:
            mask -= 1
            bits: R2 = neighbours[ones[mask]] & neighbours[others[mask]]
            bits -= bits >> 1 & fives
            bits = (bits >> 2 & 0x33333333) + (bits & 0x33333333)
            bits = (((bits >> 4) + bits & 0x0F0F0F0F) * 0x01010101 >> 24 & 63) + counts[mask]
            counts[mask] = bits
    return None
