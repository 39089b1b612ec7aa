"""The measuring pass, and the statistics that follow from it."""

from hlac_device.viper.sampling import sample

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from micropython import const

    from hlac_device.viper.types import R1, R2, micropython, ptr8, ptr32

_FRAME_WIDTH = const(1)
_STRIDE = const(2)
_MEASURED_ROWS = const(6)
_METERS = const(13)
_METER_COUNT = const(14)
_STATS = const(17)
_SCRATCH = const(19)

_METER_WORDS = const(9)
_METER_SHIFT = const(5)
_TAIL = const(6)
_DEPTH = const(7)
_TOTALS = const(8)
_MAX_SAMPLES = const(1 << 22)


@micropython.viper
def measure(rows: int, offset: int, state: ptr32, data: ptr8) -> object:
    base = int(state)
    values = ptr8(base + state[_SCRATCH])
    for index in range(state[_METER_COUNT]):
        at = state[_METERS] + index * (4 * _METER_WORDS)
        meter = ptr32(base + at)
        totals = ptr32(base + meter[_TOTALS])
        bins = ptr32(int(totals) + 12)
        shift = meter[_METER_SHIFT]
        count = ((state[_FRAME_WIDTH] - 1) >> shift) + 1
        y = -state[_MEASURED_ROWS] & ((1 << shift) - 1)
        while y < rows and totals[0] < _MAX_SAMPLES:
            row = int(data) + offset + y * state[_STRIDE]
            sample(base >> 2, at, row >> 2, row & 3, 0, shift, state[_SCRATCH])
            y += 1 << shift
            totals[0] += count
            total = totals[1]
            roughness = totals[2]
            # Repeating the last sample adds no roughness.
            values[count] = values[count - 1]
            cursor: R1 = int(values)
            end = cursor + count
            while cursor ^ end:
                value: R2 = ptr8(cursor)[0]
                total += value
                value -= ptr8(cursor)[1]
                roughness = (value >> 8 | 1) * value + roughness
                cursor += 1
            totals[1] = total
            totals[2] = roughness
            i: R1 = count if meter[_DEPTH] else 0
            while i:
                i -= 1
                cell: R2 = (values[i] << 2) + int(bins)
                ptr32(cell)[0] = ptr32(cell)[0] + 1
    state[_MEASURED_ROWS] += rows
    return None


@micropython.viper
def _ranked(state: ptr32, totals: int, rank: int) -> int:
    bins = ptr32(int(state) + totals + 12)
    value = 0
    while bins[value] <= rank:
        rank -= bins[value]
        value += 1
    return value


@micropython.viper
def _otsu(state: ptr32, at: int) -> int:
    totals = ptr32(int(state) + at)
    samples = totals[0]
    total = totals[1]
    mean = (total // samples << 7) + (total % samples << 7) // samples
    level = 128
    best_high = -1
    best_low = below = below_total = previous = 0
    for value in range(256):
        size = totals[value + 3]
        if not size:
            continue
        if below:
            above = samples - below
            rest = total - below_total
            lower = (below_total // below << 7) + (below_total % below << 7) // below
            upper = (rest // above << 7) + (rest % above << 7) // above
            smaller = below
            spread = mean - lower
            if below > above:
                smaller = above
                spread = upper - mean
            spread *= upper - lower
            # The score, smaller * spread, has up to 52 bits: multiply in digits of 15.
            low = (smaller & 0x7FFF) * (spread & 0x7FFF)
            high = (smaller & 0x7FFF) * (spread >> 15) + (smaller >> 15) * (spread & 0x7FFF)
            high += low >> 15
            low = (high & 0x7FFF) << 15 | low & 0x7FFF
            high = (high >> 15) + (smaller >> 15) * (spread >> 15)
            if high > best_high or (high == best_high and low > best_low):
                best_high = high
                best_low = low
                level = (previous + value + 1) >> 1
        below += size
        below_total += value * size
        previous = value
    return level


def take_statistics(state: "array[int]") -> None:
    for index in range(state[_METER_COUNT]):
        meter = (state[_METERS] >> 2) + _METER_WORDS * index
        stats = (state[_STATS] >> 2) + 6 * index
        totals = state[meter + _TOTALS]
        samples = state[totals >> 2]
        if not samples:
            continue
        for k in range(2):
            total = state[(totals >> 2) + 1 + k]
            state[stats + k] = (total // samples << 4) + (total % samples << 4) // samples
        if state[meter + _DEPTH]:
            tail = samples >> state[meter + _TAIL]
            state[stats + 2] = 16 * _ranked(state, totals, tail)
            state[stats + 3] = 16 * _ranked(state, totals, samples >> 1)
            state[stats + 4] = 16 * _ranked(state, totals, samples - 1 - tail)
        if state[meter + _DEPTH] > 1:
            state[stats + 5] = 16 * _otsu(state, totals)
