"""From a classifier's counts to its nearest class."""

from hlac_device.viper.decision import accumulate, log2, read16

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from micropython import const

    from hlac_device.viper.types import micropython, ptr8, ptr32

_WINNER = const(8)
_MARGIN = const(9)
_COUNTS = const(10)
_RAW = const(11)
_PLANE_COUNT = const(16)
_SCRATCH = const(19)
_OUTPUTS_AT = const(22)
_OUTPUT_COUNT = const(23)
_CLASSES_AT = const(24)
_CLASS_COUNT = const(25)
_LOGARITHMIC = const(26)

_MAX_COORDINATE = const(16383)
_MAX_DISTANCE = const(0x3FFFFFFF)


@micropython.viper
def _coordinate(state: ptr8, raw: int, model: ptr8, output: int) -> int:
    """`(raw >> shift) - centre`, clamped. Subtracting from the top bit down, a difference that
    has reached the limit can never come back."""
    result = 0
    for bit in range(63, -1, -1):
        own = bit + model[output]
        if own > 63:
            own = 63
        centre = bit if bit < 31 else 31
        digit = state[raw + (own >> 3)] >> (own & 7) & 1
        digit -= model[output + 6 + (centre >> 3)] >> (centre & 7) & 1
        result += result + digit if bit < 63 else -digit
        if result > _MAX_COORDINATE:
            return _MAX_COORDINATE
        if result < -_MAX_COORDINATE:
            return -_MAX_COORDINATE
    return result


@micropython.viper
def _distance(state: ptr32, model: ptr8, at: int) -> int:
    """From the point in the scratch, held `_MAX_COORDINATE` too high, to the mean at an offset."""
    point = ptr32(int(state) + state[_SCRATCH])
    distance = 0
    for k in range(state[_OUTPUT_COUNT]):
        mean = ((model[at + 1] << 8 | model[at]) ^ 0x8000) - (0x8000 - _MAX_COORDINATE)
        if mean < 0:
            mean = 0
        if mean > 2 * _MAX_COORDINATE:
            mean = 2 * _MAX_COORDINATE
        gap = point[k] - mean
        distance += gap * gap
        if distance >> 30:
            return _MAX_DISTANCE
        at += 2
    return distance


def classify(state: "array[int]", model: bytes) -> bool:
    """Find the winner and its margin. Returns whether the frame lies beyond the winner's reach."""
    point, outputs = state[_SCRATCH] >> 2, state[_OUTPUT_COUNT]
    features = counts = state[_COUNTS] >> 2
    if state[_LOGARITHMIC]:
        features = point + outputs
        for k in range(25 * state[_PLANE_COUNT]):
            matched = state[counts + k] if k % 25 else 0
            state[features + k] = log2(1 + state[counts + k - k % 25] - matched)
    accumulate(state, model, features)
    for k in range(outputs):
        output = state[_OUTPUTS_AT] + k * (10 + 51 * state[_PLANE_COUNT])
        state[point + k] = _coordinate(state, state[_RAW] + 8 * k, model, output) + _MAX_COORDINATE

    nearest = second = _MAX_DISTANCE
    state[_WINNER], size = 0, 4 + 2 * outputs
    for index in range(state[_CLASS_COUNT]):
        distance = _distance(state, model, state[_CLASSES_AT] + index * size + 4)
        if distance < nearest:
            second, nearest, state[_WINNER] = nearest, distance, index
        elif distance < second:
            second = distance
    state[_MARGIN] = second - nearest
    reach = state[_CLASSES_AT] + state[_WINNER] * size
    high = (nearest >> 16) - read16(model, reach + 2)
    return high > 0 or (not high and nearest & 0xFFFF > read16(model, reach) & 0xFFFF)
