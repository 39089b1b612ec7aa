"""The head that locates. It works while rows stream, in the steps of `layout.Locator`."""

from hlac_device.layout import (
    BAND_BYTES,
    CellPlane,
    CellTone,
    Contrast,
    Header,
    Kind,
    Layer,
    Locate,
    Locator,
    Node,
)
from hlac_device.viper.cells import find_band, gate_plane, gate_tone, mark_open
from hlac_device.viper.layers import keep_inputs, layer_row
from hlac_device.viper.peaks import find_objects, take_strengths
from hlac_device.viper.tree import push
from hlac_spec.planes import FEATURES_PER_PLANE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

    from hlac_device.layout import Buffer
    from hlac_device.viper.types import micropython, ptr32


@micropython.viper
def _fill(at: int, count: int, value: int, state: ptr32) -> object:
    words = ptr32(int(state) + at)
    for k in range(count):
        words[k] = value
    return None


@micropython.viper
def _join(at: int, source_at: int, count: int, state: ptr32) -> object:
    """Set in one row the bits of another."""
    words = ptr32(int(state) + at)
    source = ptr32(int(state) + source_at)
    for k in range(count):
        words[k] |= source[k]
    return None


@micropython.viper
def _move_down(at: int, pitch: int, rows: int, state: ptr32) -> object:
    """Move each row of bits but the last into the next."""
    source = ptr32(int(state) + at)
    words = ptr32(int(source) + pitch)
    k = pitch * (rows - 1) >> 2
    while k:
        k -= 1
        words[k] = source[k]
    return None


def _next_tone_slot(state: "array[int]", locator: int) -> int:
    slot = state[locator + Locator.TONE_SLOT] + state[locator + Locator.TONE_PITCH]
    return 0 if slot == state[locator + Locator.TONE_RING_BYTES] else slot


def _gate(state: "array[int]", locator: int, columns: int, out: int) -> None:
    scratch = state[Header.SCRATCH]
    _fill(scratch + BAND_BYTES, columns, state[locator + Locator.GATE_BIAS], state)
    for index in range(state[Header.PLANE_COUNT]):
        plane = state[locator + Locator.PLANES] + 4 * CellPlane.WORDS * index
        find_band(plane, scratch, 0, state)
        gate_plane(plane, state[Header.COUNTS] + 4 * FEATURES_PER_PLANE * index, columns, state)
    slot = _next_tone_slot(state, locator)
    for index in range(state[locator + Locator.TONE_COUNT]):
        tone = (state[locator + Locator.TONES] >> 2) + CellTone.WORDS * index
        gate_tone(state[tone + CellTone.RING] + slot, state[tone + CellTone.WEIGHT], columns, state)
    mark_open(out, columns, state)


def _activate(state: "array[int]", locator: int, columns: int, row: int) -> None:
    """Move the rows of active bits down, and mark the cells round those that open in `row`."""
    below, pitch = state[locator + Locator.ACTIVE], state[locator + Locator.ACTIVE_PITCH]
    words = pitch >> 2
    _move_down(below, pitch, state[locator + Locator.ACTIVE_ROWS], state)
    _fill(below, words, 0, state)
    if row >= state[Header.SCANNED_ROWS] >> state[locator + Locator.SHIFT]:
        _fill(below + pitch, words, 0, state)  # it is outside the grid
        return
    _gate(state, locator, columns, below)
    _join(below + pitch, below, words, state)
    if row:
        _join(below + 2 * pitch, below, words, state)


def _run_network(state: "array[int]", locator: int, columns: int, row: int) -> None:
    """Give the network `row`, the latest whose active cells are known."""
    for index in range(state[Header.PLANE_COUNT]):
        plane = state[locator + Locator.PLANES] + 4 * CellPlane.WORDS * index
        find_band(plane, state[Header.SCRATCH] + BAND_BYTES * index, 1, state)
    pitch = state[locator + Locator.ACTIVE_PITCH]
    active = state[locator + Locator.ACTIVE] + 2 * pitch
    for index in range(state[locator + Locator.LAYER_COUNT]):
        layer = state[locator + Locator.LAYERS] + 4 * Layer.WORDS * index
        if state[(layer >> 2) + Layer.UPPER]:
            layer_row(layer, active + pitch, columns, state)
            keep_inputs(layer, active, columns, state)
            active += pitch
            row -= 1
        else:
            layer_row(layer, active, columns, state)
    take_strengths(layer, active, columns, state)
    find_objects(row - 1, columns, state)


def _step(state: "array[int]", locator: int, rows: int) -> None:
    """The step that is due once the stages have had `rows` rows of the frame, or from below it."""
    shift = state[locator + Locator.SHIFT]
    row = ((rows - state[locator + Locator.LAG]) >> shift) - 1
    columns = state[Header.WIDTH] >> shift
    slot = state[locator + Locator.TONE_SLOT] = _next_tone_slot(state, locator)
    if row >= 0 and columns:
        _activate(state, locator, columns, row)
        _run_network(state, locator, columns, row - 1)
    # Each tone's next row replaces the one that has just been used.
    for index in range(state[locator + Locator.TONE_COUNT]):
        tone = (state[locator + Locator.TONES] >> 2) + CellTone.WORDS * index
        node = state[tone + CellTone.NODE] >> 2
        state[node + Node.RING] = state[node + Node.NEWEST] = state[tone + CellTone.RING] + slot


def _rows_to_step(state: "array[int]", locator: int, rows: int) -> int:
    """How many more rows make a step due."""
    cell = 1 << state[locator + Locator.SHIFT]
    return (state[locator + Locator.LAG] - rows - 1) % cell + 1


def scan_cells(state: "array[int]", data: "Buffer", rows: int) -> None:
    locator, offset = state[Locate.LOCATOR] >> 2, state[Header.OFFSET]
    while rows > 0:
        due = _rows_to_step(state, locator, state[Header.SCANNED_ROWS])
        taken = min(due, rows)
        push(taken, 0, state, data)
        state[Header.OFFSET] += taken * state[Header.STRIDE]
        rows -= taken
        if taken == due:
            _step(state, locator, state[Header.SCANNED_ROWS])
    state[Header.OFFSET] = offset


def _feed_below(state: "array[int]", rows: int) -> None:
    """Feed in what lies below the frame, as if its rows had gone on to number `rows`. This keeps
    the planes abreast, so that their rings need no more room."""
    for node in range(Header.WORDS, state[Header.NODES_END] >> 2, Node.WORDS):
        kind, shift = state[node + Node.KIND], state[node + Node.SHIFT]
        if rows % (1 << shift) or not kind & (Kind.CONTRAST | Kind.THRESHOLD):
            continue
        beyond = (rows >> shift) - (state[Header.SCANNED_ROWS] >> shift)
        source = node if kind == Kind.CONTRAST else state[node + Node.PARENT] >> 2
        radius = 0
        if source and state[source + Node.KIND] == Kind.CONTRAST:
            radius = state[source + Contrast.RADIUS]
        if (beyond <= radius) == (kind == Kind.CONTRAST):
            push(1, 4 * node, state, state)


def finish_cells(state: "array[int]") -> None:
    locator = state[Locate.LOCATOR] >> 2
    shift = state[locator + Locator.SHIFT]
    grid_rows = state[Header.SCANNED_ROWS] >> shift
    if not grid_rows or not state[Header.WIDTH] >> shift:
        return
    last_read = ((grid_rows + 1) << shift) + state[locator + Locator.LAG]
    last_step = last_read + (state[locator + Locator.DEPTH] << shift)
    for rows in range(state[Header.SCANNED_ROWS] + 1, last_step + 1):
        if rows <= last_read:
            _feed_below(state, rows)
        if _rows_to_step(state, locator, rows - 1) == 1:
            _step(state, locator, rows)
