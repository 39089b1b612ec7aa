"""From counts to accumulators and the unfamiliar flag. Reads the model file in place."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from micropython import const

    from hlac_device.viper.types import micropython, ptr8, ptr32

_FRAME_WIDTH = const(1)
_SCANNED_ROWS = const(5)
_COUNTS = const(10)
_RAW = const(11)
_METER_COUNT = const(14)
_SHRINKS = const(15)
_PLANE_COUNT = const(16)
_STATS = const(17)
_GUARDS_AT = const(20)
_GUARD_COUNT = const(21)
_OUTPUTS_AT = const(22)
_OUTPUT_COUNT = const(23)


@micropython.viper
def read16(model: ptr8, at: int) -> int:
    return ((model[at + 1] << 8 | model[at]) ^ 0x8000) - 0x8000


@micropython.viper
def log2(value: int) -> int:
    """1024 log2(value), for a value of at least 1."""
    result = 0
    while value >> result >> 1:
        result += 1
    value = value >> (result - 14) if result > 14 else value << (14 - result)
    for _ in range(10):
        value = value * value >> 14
        result += result + (value >> 15)
        value >>= value >> 15
    return result


@micropython.viper
def _add(state: ptr8, at: int, value: int, shift: int) -> object:
    """Add `value << shift` to the 64-bit accumulator at an offset."""
    end = at + 8
    at += shift >> 3
    carry = 0
    while at ^ end:
        carry += state[at] + ((value & 255) << (shift & 7))
        state[at] = carry
        carry >>= 8
        value >>= 8
        at += 1
    return None


@micropython.viper
def _dot(state: ptr32, features: int, model: ptr8, at: int, digit: int) -> int:
    """25 weights times one 9-bit digit of each feature, which sum to less than 30 bits."""
    total = 0
    end = at + 50
    while at ^ end:
        weight = ((model[at + 1] << 8 | model[at]) ^ 0x8000) - 0x8000
        total += (state[features] >> digit & 511) * weight
        features += 1
        at += 2
    return total


def accumulate(state: "array[int]", model: bytes, features: int) -> None:
    """Apply the weights to the 25 words a plane that start at the word `features`."""
    at, area = state[_OUTPUTS_AT], state[_FRAME_WIDTH] * state[_SCANNED_ROWS]
    for output in range(state[_OUTPUT_COUNT]):
        raw = state[_RAW] + 8 * output
        state[raw >> 2] = state[(raw >> 2) + 1] = 0
        low, high = read16(model, at + 2) & 0xFFFF, read16(model, at + 4)
        if low or high:
            for digit in range(0, 27, 9):
                _add(state, raw, low * (area >> digit & 511), digit)
                _add(state, raw, high * (area >> digit & 511), digit + 16)
        at += 10
        for plane in range(state[_PLANE_COUNT]):
            first, digit = features + 25 * plane, 0
            while state[first] >> digit:  # no feature exceeds a plane's first
                _add(state, raw, _dot(state, first, model, at + 1, digit), digit + model[at])
                digit += 9
            at += 51


def _signal(state: "array[int]", index: int) -> int:
    if index < 6 * state[_METER_COUNT]:
        return log2(state[(state[_STATS] >> 2) + index] + 16)
    index -= 6 * state[_METER_COUNT]
    x = (state[_COUNTS] >> 2) + index // 3 * 25
    area = state[_FRAME_WIDTH] * state[_SCANNED_ROWS]
    area >>= 2 * state[(state[_SHRINKS] >> 2) + index // 3]
    amount = state[x]
    if index % 3:
        amount += state[x if index % 3 == 1 else x + 23] - state[x + 1] - state[x + 3]
    return log2(amount + (area >> 10) + 1) - log2(area + 1)


def any_guard_fails(state: "array[int]", model: bytes) -> bool:
    for guard in range(state[_GUARD_COUNT]):
        at, total = state[_GUARDS_AT] + 12 * guard, 0
        for term in range(at, at + 8, 2):
            if model[term + 1]:
                total += ((model[term + 1] ^ 128) - 128) * _signal(state, model[term])
        if not read16(model, at + 8) <= total >> 6 <= read16(model, at + 10):
            return True
    return False
