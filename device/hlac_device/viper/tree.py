"""Carrying rows through the tree of stages."""

from array import array

from hlac_device.viper.counting import TABLES, count_row, tally_row
from hlac_device.viper.grey import halve, slide_window, subtract_means
from hlac_device.viper.morphology import morph
from hlac_device.viper.packing import pack_bits, pack_bytes
from hlac_device.viper.sampling import sample

TYPE_CHECKING = False
if TYPE_CHECKING:
    import micropython
    from micropython import const

    from hlac_device.viper.types import R1, R2, ptr8, ptr16, ptr32

_FORMAT = const(0)
_STRIDE = const(2)
_LEFT = const(3)
_OFFSET = const(4)
_SCANNED_ROWS = const(5)
_NODES_END = const(12)
_FIRST_NODE = const(4 * 27)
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
_THRESHOLD = const(3)
_COUNT = const(6)
_MONO = const(1)

_GAINS = array("H", (32768 // (mean + 8) for mean in range(256)))


@micropython.viper
def push(rows: int, below: int, state: ptr32, data: ptr8) -> object:
    """Give the camera's rows to every node. Or, if `below` is a node, give it and its subtree
    what lies below the frame: the last row again for local means, and background for bits."""
    base = int(state)
    words = base >> 2
    tables = int(ptr8(TABLES)) >> 2
    # Looking up a global costs as much as a short row.
    tally_stage, pack_stage, morph_stage = tally_row, pack_bytes, morph
    camera = int(data) + state[_OFFSET]
    first = _FIRST_NODE
    end = state[_NODES_END]
    if below:
        first = below
        end = ptr32(base + below)[_NEXT]

    while rows:
        at = first
        while at ^ end:
            node: R1 = base + at
            kind: R2 = ptr32(node)[_KIND]
            gave = ptr32(node)[_WIDTH]
            if not gave:
                pass
            elif not kind ^ _COUNT:
                if ptr32(node)[_A] >> 1:
                    count_row(words, at, tables)
                else:
                    tally_stage(words, at, tables)
            else:
                if (kind + 1) >> 2:
                    head = ptr32(node)[_HEAD] + ptr32(node)[_PITCH]
                    if not head - ptr32(node)[_SIZE] ^ ptr32(node)[_RING]:
                        head = ptr32(node)[_RING]
                    ptr32(node)[_HEAD] = head
                if kind >> 2:
                    morph_stage(words, at)
                    at += _NODE_BYTES
                    continue
                parent = ptr32(node)[_PARENT]
                row = camera + state[_LEFT]
                if parent and ptr32(base + parent)[_HEAD]:
                    row = base + ptr32(base + parent)[_HEAD]

                if not kind ^ _THRESHOLD:
                    ptr32(node)[_SEEN] = (ptr32(node)[_SEEN] & 1) << 1 | 1
                    if not at ^ below:
                        ptr32(node)[_SEEN] ^= 1
                        for i in range((gave + 15) >> 4):
                            ptr16(base + head)[i] = 0
                    elif parent or state[_FORMAT] ^ _MONO:
                        pack_stage(words, at, row >> 2, row & 3)
                    else:
                        pack_bits(words, at, camera >> 2, camera & 3)
                elif not kind:
                    last = (1 << ptr32(node)[_SHIFT]) - 1
                    sampler = ptr32(node)[_A]
                    ragged = row & 3 | gave & 7
                    if ~state[_SCANNED_ROWS] & last:
                        gave = 0
                    elif state[_FORMAT] | last | ptr32(base + sampler)[4] | ragged:
                        head = ptr32(node)[_RING]
                        ptr32(node)[_HEAD] = head
                        shift = ptr32(node)[_SHIFT]
                        sample(words, sampler, camera >> 2, camera & 3, last, shift, head)
                    else:
                        ptr32(node)[_HEAD] = 0
                elif not kind ^ _HALVE:
                    gave = int(halve(words, at, row >> 2))
                else:
                    if not at ^ below:
                        row = ptr32(node)[_D]
                        if row == ptr32(node)[_RING]:
                            row += ptr32(node)[_SIZE]
                        row += base - ptr32(node)[_PITCH]
                    # The first row also stands for the rows above the frame.
                    copies = 1 if ptr32(node)[_SEEN] else ptr32(node)[_A] + 1
                    while copies:
                        slide_window(words, at, row >> 2)
                        copies -= 1
                    ptr32(node)[_SEEN] += 1
                    if ptr32(node)[_SEEN] > ptr32(node)[_A]:
                        ptr32(node)[_SEEN] = ptr32(node)[_A] + 1
                        subtract_means(words, at, int(ptr16(_GAINS)) >> 2)
                    else:
                        gave = 0
            at = at + _NODE_BYTES if gave else ptr32(node)[_NEXT]
        if not below:
            state[_SCANNED_ROWS] += 1
            camera += state[_STRIDE]
        rows -= 1
    return None
