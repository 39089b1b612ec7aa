"""A locator's cell features and its gate, from the rows that its planes' and tones' rings hold."""

from hlac_device.layout import (
    BAND_BYTES,
    Band,
    CellPlane,
    CellTone,
    Header,
    Locate,
    Locator,
    Node,
)
from hlac_spec.planes import FEATURES_PER_PLANE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hlac_device.viper.types import R1, R2, micropython, ptr8, ptr32, uint

_LOW_PAIRS = 0x33333333
_LOW_NIBBLES = 0x0F0F0F0F


@micropython.viper
def _add_amount(one: int, other: int, amount: ptr32, side: int, fives: int) -> object:
    """Add the bits of two words to the cells that they lie in, in each phase of a band."""
    one -= one >> 1 & fives
    other -= other >> 1 & fives
    even: R1 = (one & _LOW_PAIRS) + (other & _LOW_PAIRS)
    odd: R2 = (one >> 2 & _LOW_PAIRS) + (other >> 2 & _LOW_PAIRS)
    if side == 2:
        amount[0] += even & _LOW_NIBBLES
        amount[FEATURES_PER_PLANE] += odd & _LOW_NIBBLES
        amount[2 * FEATURES_PER_PLANE] += even >> 4 & _LOW_NIBBLES
        amount[3 * FEATURES_PER_PLANE] += odd >> 4 & _LOW_NIBBLES
    else:
        even += odd
        amount[0] += even & _LOW_NIBBLES
        amount[FEATURES_PER_PLANE if side == 4 else 0] += even >> 4 & _LOW_NIBBLES
    return None


@micropython.viper
def _count(base: int, word: int, band: ptr32, inside: int, side: int) -> object:
    """Count the cells of one word into the band. `inside` marks the pixels that lie in a cell."""
    amounts = int(band) + 4 * Band.AMOUNTS
    for k in range(4 * FEATURES_PER_PLANE):
        ptr32(amounts)[k] = 0
    fives = 0x11111111
    fives *= 5
    before = base + (word << 2) - 4
    for y in range(side):
        middle = ptr32(before + band[Band.ROWS + y + 1])
        centres = middle[1] & inside
        if centres:
            up = ptr32(before + band[Band.ROWS + y])
            down = ptr32(before + band[Band.ROWS + y + 2])
            west = middle[1] << 1 | middle[0] >> 31 & 1
            across = west & (int(uint(middle[1]) >> 1) | middle[2] << 31)
            west = up[1] << 1 | up[0] >> 31 & 1
            falling = west & (int(uint(down[1]) >> 1) | down[2] << 31)
            west = down[1] << 1 | down[0] >> 31 & 1
            rising = west & (int(uint(up[1]) >> 1) | up[2] << 31)
            upright = up[1] & down[1]
            _add_amount(centres, 0, ptr32(amounts), side, fives)
            _add_amount(centres & ~across, centres & ~upright, ptr32(amounts + 4), side, fives)
            _add_amount(centres & ~falling, centres & ~rising, ptr32(amounts + 8), side, fives)
    return None


@micropython.viper
def find_band(plane_at: int, band_at: int, age: int, state: ptr32) -> object:
    """Find a plane's rows for the newest row of cells, or for the one before if `age` is 1."""
    plane = ptr32(int(state) + plane_at)
    band = ptr32(int(state) + band_at)
    node = ptr32(int(state) + plane[CellPlane.NODE])
    side = 1 << plane[CellPlane.SHIFT]
    row = node[Node.NEWEST] - node[Node.RING]
    row += node[Node.RING_BYTES] - (plane[CellPlane.BACK] + age * side) * node[Node.PITCH]
    for y in range(side + 2):
        if row >= node[Node.RING_BYTES]:
            row -= node[Node.RING_BYTES]
        band[Band.ROWS + y] = node[Node.RING] + row
        row += node[Node.PITCH]
    band[Band.WORD] = -1
    return None


@micropython.viper
def cell_features(base: int, column: int, state: ptr32, out: int) -> object:
    """Write the features of one cell of the row before the newest, whose bands have been found."""
    locator = ptr32(base + state[Locate.LOCATOR])
    for index in range(state[Header.PLANE_COUNT]):
        plane = ptr32(base + locator[Locator.PLANES] + 4 * CellPlane.WORDS * index)
        band = ptr32(base + state[Header.SCRATCH] + BAND_BYTES * index)
        shift = plane[CellPlane.SHIFT]
        x = column << shift
        if band[Band.WORD] != x >> 5:
            band[Band.WORD] = x >> 5
            _count(base, x >> 5, band, -1, 1 << shift)
        phase = (x & 7) >> shift
        amount = ptr8(int(band) + 4 * (Band.AMOUNTS + FEATURES_PER_PLANE * phase) + (x >> 3 & 3))
        scale = 6 - 2 * shift
        ptr8(out)[0] = amount[0] << 1 << scale
        ptr8(out)[1] = amount[4] << scale
        ptr8(out)[2] = amount[8] << scale
        out += FEATURES_PER_PLANE
    cell = ptr8(base + locator[Locator.TONE_SLOT] + column)
    tones = ptr32(base + locator[Locator.TONES])
    for index in range(locator[Locator.TONE_COUNT]):
        ptr8(out)[index] = cell[tones[CellTone.WORDS * index + CellTone.RING]]
    return None


@micropython.viper
def gate_plane(plane_at: int, totals_at: int, columns: int, state: ptr32) -> object:
    """Add a plane to the gate's sums, which follow its band in the scratch, and to its totals.

    Only the low 32 bits of a sum are kept, so the weights need no sign.
    """
    base = int(state)
    plane = ptr32(base + plane_at)
    totals = ptr32(base + totals_at)
    band = ptr32(base + state[Header.SCRATCH])
    shift = plane[CellPlane.SHIFT]
    side = 1 << shift
    width = columns << shift
    for word in range((width + 31) >> 5):
        bits = 0
        for y in range(side):
            bits |= ptr32(base + band[Band.ROWS + y + 1])[word]
        if not bits:
            continue
        rest = width - (word << 5)
        _count(base, word, band, -1 if rest >> 5 else (1 << rest) - 1, side)
        sums = ptr32(int(band) + BAND_BYTES + (word << 7 >> shift))
        for x in range(32 >> shift):
            phase = x & (8 >> shift) - 1
            amount: R1 = int(band) + 4 * (Band.AMOUNTS + FEATURES_PER_PLANE * phase)
            amount += x << shift >> 3
            if ptr8(amount)[0]:
                total: R2 = sums[x]
                for k in range(FEATURES_PER_PLANE):
                    totals[k] += ptr8(amount)[4 * k]
                    total += plane[CellPlane.WEIGHTS + k] * ptr8(amount)[4 * k]
                sums[x] = total
    return None


@micropython.viper
def gate_tone(row_at: int, weight: int, columns: int, state: ptr32) -> object:
    """Add a tone's row to the gate's sums."""
    value: R1 = int(state) + row_at
    total: R2 = int(state) + state[Header.SCRATCH] + BAND_BYTES
    end = value + columns
    while value != end:
        ptr32(total)[0] += ptr8(value)[0] * weight
        value += 1
        total += 4
    return None


@micropython.viper
def mark_open(out_at: int, columns: int, state: ptr32) -> object:
    """Set the bits of the cells whose sums open the gate, and of their neighbours to the sides."""
    out = ptr8(int(state) + out_at)
    sums = ptr32(int(state) + state[Header.SCRATCH] + BAND_BYTES)
    for column in range(columns):
        if not sums[column] >> 31:
            for x in range(column - 1, column + 2):
                if x >= 0 and x < columns:
                    out[x >> 3] |= 1 << (x & 7)
    return None
