"""Carrying rows through the tree of stages."""

from hlac_device.viper.counting import TABLES, count_row, tally_row
from hlac_device.viper.grey import GAINS, halve, slide_window, subtract_means
from hlac_device.viper.morphology import morph
from hlac_device.viper.packing import pack_bits, pack_bytes
from hlac_device.viper.sampling import sample

TYPE_CHECKING = False
if TYPE_CHECKING:
    from micropython import const

    from hlac_device.viper.types import R1, R2, micropython, ptr8, ptr16, ptr32

_FORMAT = const(0)
_STRIDE = const(2)
_LEFT = const(3)
_OFFSET = const(4)
_SCANNED_ROWS = const(5)
_NODES_END = const(12)
_HEADER_BYTES = const(4 * 27)
_NODE_BYTES = const(4 * 14)

_KIND = const(0)
_PARENT = const(1)
_NEXT = const(2)
_SHIFT = const(3)
_WIDTH = const(4)
_RING = const(5)
_PITCH = const(6)
_SIZE = const(7)
_HEAD = const(8)
_SEEN = const(9)
_A = const(10)
_D = const(13)

_HALVE = const(1)
_GIVES_BITS = const(0b0111000)  # by kind: THRESHOLD, DILATE and ERODE
_MONO = const(1)


@micropython.viper
def _bit_stage(base: int, state: ptr32, node: ptr32, start: int, tables: ptr8) -> object:
    """Give a node its parent's newest row of bits, and those one and two displacements before."""
    parent: R1 = node[_PARENT] + base
    step = ptr32(parent)[_PITCH]
    if not start:
        step *= node[_A]
    ring = ptr32(parent)[_RING] + base
    row: R2 = ptr32(parent)[_HEAD] - ptr32(parent)[_RING]
    down = row + ring
    row -= step
    if row >> 30:
        row += ptr32(parent)[_SIZE]
    middle = row + ring
    row -= step
    if row >> 30:
        row += ptr32(parent)[_SIZE]
    up = row + ring
    if start:
        inside = ptr32(parent)[_SEEN] >> 1
        node[_SEEN] = (node[_SEEN] & 1) << 1 | inside
        morph(node, ptr32(up), ptr32(middle), ptr32(down), start, inside)
    elif node[_A] >> 1:
        count_row(state, node, up, middle, down, tables)
    else:
        tally_row(base, node, ptr8(up), ptr8(middle), ptr8(down), tables)
    return None


@micropython.viper
def _contrast_stage(base: int, node: ptr32, row: int, gains: ptr16) -> object:
    """With no `row`, take the last one again. Rows come out once `seen` exceeds the radius."""
    if not row:
        row = node[_D] + base - node[_PITCH]
        if node[_D] == node[_RING]:
            row += node[_SIZE]
    # The first row also stands for the rows above the frame.
    copies = 1 if node[_SEEN] else node[_A] + 1
    while copies:
        slide_window(base, node, row)
        copies -= 1
    node[_SEEN] += 1
    if node[_SEEN] > node[_A]:
        node[_SEEN] = node[_A] + 1
        subtract_means(base, node, gains)
    return None


@micropython.viper
def push(rows: int, below: int, state: ptr32, data: ptr8) -> object:
    """Give the camera's rows to every node. Or, if `below` is a node, give it and its subtree
    what lies below the frame: the last row again for local means, and background for bits."""
    base = int(state)
    tables = ptr8(TABLES)
    gains = ptr16(GAINS)
    camera = int(data) + state[_OFFSET]
    first = base + _HEADER_BYTES
    end = base + state[_NODES_END]
    if below:
        first = below = base + below
        end = base + ptr32(first)[_NEXT]

    while rows:
        node = ptr32(first)
        while int(node) ^ end:
            kind: R2 = node[_KIND]
            start = 0  # of a new row of bits
            if _GIVES_BITS >> kind & 1:
                fields: R1 = int(node)
                start = ptr32(fields)[_HEAD] + ptr32(fields)[_PITCH]
                if not start - ptr32(fields)[_SIZE] ^ ptr32(fields)[_RING]:
                    start = ptr32(fields)[_RING]
                ptr32(fields)[_HEAD] = start
                start += base
            if kind >> 2:
                _bit_stage(base, state, node, start, tables)
                node = ptr32(int(node) + _NODE_BYTES)
                continue

            parent: R1 = node[_PARENT]
            if parent:
                parent = ptr32(parent + base)[_HEAD]
            row = parent + base if parent else state[_LEFT] + camera
            gave = node[_WIDTH]
            if start:
                node[_SEEN] = (node[_SEEN] & 1) << 1 | 1
                if not int(node) ^ below:
                    node[_SEEN] ^= 1
                    for i in range((gave + 15) >> 4):
                        ptr16(start)[i] = 0
                elif node[_PARENT] or state[_FORMAT] ^ _MONO:
                    pack_bytes(node, row, start)
                else:
                    pack_bits(node, camera, state[_LEFT], start)
            elif not kind:
                last = (1 << node[_SHIFT]) - 1
                pick = ptr32(base + node[_A])[4]
                if ~state[_SCANNED_ROWS] & last:
                    gave = 0
                elif row & 3 | gave & 7 | state[_FORMAT] | last | pick:
                    head = node[_HEAD] = node[_RING]
                    sample(base >> 2, node[_A], camera >> 2, camera & 3, last, node[_SHIFT], head)
                else:
                    node[_HEAD] = 0
            elif not kind ^ _HALVE:
                halve(base, node, row)
                if node[_SEEN]:
                    gave = 0
            else:
                _contrast_stage(base, node, row if int(node) ^ below else 0, gains)
                if node[_SEEN] <= node[_A]:
                    gave = 0
            node = ptr32(int(node) + _NODE_BYTES if gave else base + node[_NEXT])
        if not below:
            state[_SCANNED_ROWS] += 1
            camera += state[_STRIDE]
        rows -= 1
    return None
