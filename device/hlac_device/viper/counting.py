"""Counting the 25 masks along one row.

At displacement 1, a pixel with eight foreground neighbours matches every mask, so those are counted
eight at a time. Each other pixel adds one to a tally of 3x3 neighbourhoods, which becomes counts at
the end of the frame. Greater displacements take 25 ANDs and bit counts a word.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    import micropython
    from micropython import const

    from hlac_device.viper.types import R1, R2, ptr8, ptr16, ptr32, uint

_SCRATCH = const(19)

_PARENT = const(1)
_WIDTH = const(4)
_RING = const(5)
_PITCH = const(6)
_SIZE = const(7)
_HEAD = const(8)
_DISPLACEMENT = const(10)
_COUNTS = const(11)
_TALLY = const(12)
_INTERIOR = const(13)

# A neighbourhood's code has the bits 0 1 2 for the upper row, 6 7 8 for the middle one and
# 3 4 5 for the lower. Each mask is the centre, 7, and two of these.
_ONE = const(512)
_OTHER = const(537)
_LOWEST_BIT = const(256)
#: The number of bits in each byte, the place of its lowest, then the two bits of each mask.
TABLES = bytearray(562)
for _k in range(1, 256):
    TABLES[_k] = TABLES[_k >> 1] + (_k & 1)
    TABLES[_LOWEST_BIT + _k] = 0 if _k & 1 else TABLES[_LOWEST_BIT + (_k >> 1)] + 1
for _k in range(25):
    TABLES[_ONE + _k] = b"7821082102106821010638210"[_k] & 15
    TABLES[_OTHER + _k] = b"7777763456345345863454582"[_k] & 15

# A window holds ten pixels of each row: upper, lower, then middle.
_ROWS = const(1 | 1 << 10 | 1 << 20)
_GATHER = const(1 | 1 << 7 | 1 << 14)


@micropython.viper
def tally_row(base: int, at: int, tables: int) -> object:
    base <<= 2
    node = ptr32(base + at)
    parent: R1 = base + node[_PARENT]
    row: R2 = ptr32(parent)[_HEAD]
    down = ptr8(row + base)
    if not row ^ ptr32(parent)[_RING]:
        row += ptr32(parent)[_SIZE]
    row -= ptr32(parent)[_PITCH]
    middle = ptr8(row + base)
    word_before = ptr32(row + base - 4)
    if not row ^ ptr32(parent)[_RING]:
        row += ptr32(parent)[_SIZE]
    up = ptr8(row - ptr32(parent)[_PITCH] + base)
    bit_count = ptr8(tables << 2)
    lowest_bit = ptr8((tables << 2) + _LOWEST_BIT)
    tally = base + node[_TALLY]
    interior_pixels = node[_INTERIOR]

    i: R1 = (node[_WIDTH] + 31) >> 5 << 2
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
                interior_pixels = bit_count[interior] + interior_pixels
            edge: R1 = window >> 21 & 255 ^ interior
            while edge:
                x: R2 = lowest_bit[edge]
                cell: R2 = ((seen >> x & 7 * _ROWS) * _GATHER >> 14 & 511) + tally
                ptr8(cell)[0] = ptr8(cell)[0] + 1
                if not ptr8(cell)[0]:
                    for mask in range(25):
                        code = cell - tally
                        if code >> bit_count[_ONE + mask] & code >> bit_count[_OTHER + mask] & 1:
                            ptr32(base + node[_COUNTS])[mask] += 256
                edge = (edge - 1) & edge
            i = place
            window = seen
            if not window & 1 << 20 and not middle[i - 1]:
                break
    node[_INTERIOR] = interior_pixels
    return None


@micropython.viper
def fold_tally(state: ptr32, at: int, tables: ptr8) -> object:
    """Move a tally into the counts. A mask matches every neighbourhood that contains it, so each
    cell gathers its supersets, one bit of the code at a time, in 16-bit halves of the scratch."""
    base = int(state)
    node = ptr32(base + at)
    sums = ptr32(base + state[_SCRATCH])
    cells = ptr16(base + node[_TALLY] + 128)
    for i in range(128):
        pair = cells[i + (i & 64)]
        cells[i + (i & 64)] = 0
        sums[i] = (pair >> 8) * 0x10001 + (pair & 255)
    span = 1
    while span < 128:
        i = span
        while not i >> 7:
            sums[i ^ span] += sums[i]
            i = (i + 1) | span
        span <<= 1
    counts = ptr32(base + node[_COUNTS])
    for mask in range(25):
        code = 1 << tables[_ONE + mask] | 1 << tables[_OTHER + mask]
        counts[mask] += ptr16(sums)[code & 127 | code >> 1 & 128] + node[_INTERIOR]
    node[_INTERIOR] = 0
    return None


@micropython.viper
def count_row(base: int, at: int, tables: int) -> object:
    base <<= 2
    node = ptr32(base + at)
    parent = ptr32(base + node[_PARENT])
    reach = node[_DISPLACEMENT]
    back = 32 - reach
    down = parent[_HEAD]
    middle = down - reach * parent[_PITCH]
    if middle < parent[_RING]:
        middle += parent[_SIZE]
    up = middle - reach * parent[_PITCH]
    if up < parent[_RING]:
        up += parent[_SIZE]
    counts = ptr32(base + node[_COUNTS])
    ones = ptr8((tables << 2) + _ONE)
    others = ptr8((tables << 2) + _OTHER)
    neighbours = ptr32(base + ptr32(base)[_SCRATCH])

    for word in range((node[_WIDTH] + 31) >> 5):
        left = base + (word << 2) - 4
        centres = ptr32(left + middle)[1]
        if not centres:
            continue
        out: R2 = int(neighbours)
        for k in range(3):
            row: R1 = left + (middle if k >> 1 else down if k else up)
            here = ptr32(row)[1]
            ptr32(out)[0] = (int(uint(ptr32(row)[0]) >> back) | here << reach) & centres
            ptr32(out)[1] = here & centres
            ptr32(out)[2] = (int(uint(here) >> reach) | ptr32(row)[2] << back) & centres
            out += 12
        fives = int(0x11111111) * 5
        mask: R1 = 25
        while mask:
            mask -= 1
            bits: R2 = neighbours[ones[mask]] & neighbours[others[mask]]
            bits -= bits >> 1 & fives
            bits = (bits >> 2 & 0x33333333) + (bits & 0x33333333)
            bits = (((bits >> 4) + bits & 0x0F0F0F0F) * 0x01010101 >> 24 & 63) + counts[mask]
            counts[mask] = bits
    return None
