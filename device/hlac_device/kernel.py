"""The counter's kernel in viper. For a board with the inline assembler, a bundle replaces this
module with the C kernel's machine code."""

from hlac_device import layout
from hlac_device.viper.classes import classify
from hlac_device.viper.counting import TABLES, fold_tally
from hlac_device.viper.decision import accumulate, any_guard_fails
from hlac_device.viper.levels import measure, take_statistics
from hlac_device.viper.tree import push

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from micropython import const

    from hlac_device.layout import Buffer
    from hlac_device.viper.types import R1, R2, micropython, ptr32

_FRAME_WIDTH = const(1)
_OFFSET = const(4)
_SCANNED_ROWS = const(5)
_MEASURED_ROWS = const(6)
_UNFAMILIAR = const(7)
_COUNTS = const(10)
_NODES_END = const(12)
_PLANE_COUNT = const(16)
_STATS = const(17)
_WORK_END = const(18)
_SCRATCH = const(19)
_CLASS_COUNT = const(25)
_FIRST_NODE = const(27)
_NODE_WORDS = const(14)

_KIND = const(0)
_SHIFT = const(3)
_WIDTH = const(4)
_SEEN = const(9)
_A = const(10)
_B = const(11)
_C = const(12)
_D = const(13)

_CONTRAST = const(2)
_THRESHOLD = const(3)
_COUNT = const(6)


@micropython.viper
def _zero(start: int, end: int, state: ptr32) -> object:
    word: R1 = int(state) + start
    last: R2 = int(state) + end
    while word ^ last:
        ptr32(word)[0] = 0
        word += 4
    return None


@micropython.viper
def _reset_nodes(state: ptr32) -> object:
    for at in range(_FIRST_NODE, state[_NODES_END] >> 2, _NODE_WORDS):
        node = ptr32(int(state) + (at << 2))
        node[_WIDTH] = state[_FRAME_WIDTH] >> node[_SHIFT]
        node[_SEEN] = 0
        if node[_KIND] == _COUNT:
            node[_D] = 0
    return None


def _begin(state: "array[int]") -> None:
    _zero(state[_COUNTS], state[_WORK_END], state)
    _reset_nodes(state)
    state[_SCANNED_ROWS] = state[_MEASURED_ROWS] = 0


def _settle(state: "array[int]") -> None:
    take_statistics(state)
    stats = state[_STATS] >> 2
    for node in range(_FIRST_NODE, state[_NODES_END] >> 2, _NODE_WORDS):
        if state[node] == _THRESHOLD and state[node + _C]:
            rule, total = state[node + _C] >> 2, 2048
            for term in range(rule + 3, rule + 9, 2):
                total += state[stats + state[term]] * state[term + 1]
            level, floor = state[rule] + (total >> 12), state[rule + 2]
            if state[rule + 1] >= 0:
                floor += state[stats + state[rule + 1]] >> 4
            level = min(level, floor) if state[node + _B] else max(level, floor)
            state[node + _A] = min(max(level, 0), 256)


def _tally(state: "array[int]", flush: bool) -> None:
    """Nodes come after their ancestors, so each has had all its rows by the time it is reached."""
    for node in range(_FIRST_NODE, state[_NODES_END] >> 2, _NODE_WORDS):
        kind = state[node]
        if kind == _COUNT:
            if state[node + _A] == 1:
                fold_tally(4 * node, state[_SCRATCH], state, TABLES)
        elif flush and _CONTRAST <= kind <= _THRESHOLD and state[node + _SEEN]:
            push(state[node + (_A if kind == _CONTRAST else _D)], 4 * node, state, state)


def run(state: "array[int]", operation: int, data: "Buffer", rows: int) -> None:
    if operation == layout.SCAN:
        push(rows, 0, state, data)
    elif operation == layout.MEASURE:
        measure(rows, state[_OFFSET], state, data)
    elif operation == layout.FRAME:
        _begin(state)
        measure(rows, state[_OFFSET], state, data)
        _settle(state)
        push(rows, 0, state, data)
        _tally(state, True)
    elif operation == layout.BEGIN:
        _begin(state)
    elif operation == layout.SETTLE:
        _settle(state)
    elif operation == layout.DECIDE:
        if state[_CLASS_COUNT]:
            beyond_reach = classify(state, data)
        else:
            beyond_reach = False
            accumulate(state, data, state[_COUNTS] >> 2)
        state[_UNFAMILIAR] = beyond_reach or any_guard_fails(state, data)
    elif operation == layout.CLEAR:
        _zero(state[_COUNTS], state[_COUNTS] + 100 * state[_PLANE_COUNT], state)
        state[_SCANNED_ROWS] &= 7  # keeps the place in the largest sampling step
    else:
        _tally(state, operation == layout.END)
