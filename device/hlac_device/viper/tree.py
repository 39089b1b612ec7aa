"""Carrying rows through the tree of stages."""

from hlac_device.layout import (
    HEADER_BYTES,
    NODE_BYTES,
    Contrast,
    Count,
    Header,
    Kind,
    Node,
    Part,
    Sample,
    Sampler,
)
from hlac_device.viper.contrast import GAINS, take_contrast
from hlac_device.viper.counting import TABLES, count_words, tally_row
from hlac_device.viper.halving import halve
from hlac_device.viper.morphology import morph
from hlac_device.viper.packing import pack_bits, pack_bytes
from hlac_device.viper.parts import HELD
from hlac_device.viper.sampling import sample
from hlac_device.viper.tiles import count_tiles
from hlac_spec import formats

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hlac_device.viper.types import R1, R2, micropython, ptr8, ptr16, ptr32


@micropython.viper
def _bit_stage(base: int, state: ptr32, node: ptr32, start: int, tables: ptr8) -> object:
    """Give a node its parent's newest row of bits, and those one and two displacements before.

    `start` is the address of the row that the node is to give, or 0 if it gives none.
    """
    parent: R1 = node[Node.PARENT] + base
    step = ptr32(parent)[Node.PITCH]
    if not start:
        step *= node[Count.DISPLACEMENT]
    ring = ptr32(parent)[Node.RING] + base
    row: R2 = ptr32(parent)[Node.NEWEST] - ptr32(parent)[Node.RING]
    down = row + ring
    row -= step
    if row >> 30:  # negative
        row += ptr32(parent)[Node.RING_BYTES]
    middle = row + ring
    row -= step
    if row >> 30:
        row += ptr32(parent)[Node.RING_BYTES]
    up = row + ring
    if HELD & Part.MORPHOLOGY and start:
        inside = ptr32(parent)[Node.SEEN] >> 1
        node[Node.SEEN] = (node[Node.SEEN] & 1) << 1 | inside
        morph(node, ptr32(up), ptr32(middle), ptr32(down), start, inside)
    elif HELD & Part.TILES and node[Node.KIND] == Kind.TILES:
        count_tiles(state, node, up, middle, down, tables)
    elif node[Count.DISPLACEMENT] != 1:
        counts = ptr32(base + node[Count.COUNTS])
        words = (node[Node.WIDTH] + 31) >> 5
        count_words(state, node, counts, middle, up, middle, down, 0, words, tables)
    else:
        tally_row(base, node, ptr8(up), ptr8(middle), ptr8(down), tables)
    return None


@micropython.viper
def push(rows: int, below: int, state: ptr32, data: ptr8) -> object:
    """Give the camera's rows to every node. Or, if `below` is a node, give it and its subtree
    what lies below the frame: the last row again for local means, and background for bits."""
    base = int(state)
    tables = ptr8(TABLES)
    if HELD & Part.CONTRAST:
        gains = ptr16(GAINS)
    camera = int(data) + state[Header.OFFSET]
    first = base + HEADER_BYTES
    end = base + state[Header.NODES_END]
    if below:
        first = below = base + below
        end = base + ptr32(first)[Node.NEXT]

    while rows:
        node = ptr32(first)
        while int(node) != end:
            kind: R2 = node[Node.KIND]
            start = 0  # of a new row of bits
            if kind & Kind.GIVES_BITS:
                fields: R1 = int(node)
                start = ptr32(fields)[Node.NEWEST] + ptr32(fields)[Node.PITCH]
                if start - ptr32(fields)[Node.RING_BYTES] == ptr32(fields)[Node.RING]:
                    start = ptr32(fields)[Node.RING]
                ptr32(fields)[Node.NEWEST] = start
                start += base
            if kind & Kind.TAKES_BITS:
                _bit_stage(base, state, node, start, tables)
                node = ptr32(int(node) + NODE_BYTES)
                continue

            parent: R1 = node[Node.PARENT]
            if parent:
                parent = ptr32(parent + base)[Node.NEWEST]
            row = parent + base if parent else state[Header.LEFT] + camera
            pixels_given = node[Node.WIDTH]
            if start:  # THRESHOLD, which alone takes bytes and gives bits
                node[Node.SEEN] = (node[Node.SEEN] & 1) << 1 | 1
                if int(node) == below:
                    node[Node.SEEN] ^= 1
                    for i in range((pixels_given + 15) >> 4):
                        ptr16(start)[i] = 0
                elif node[Node.PARENT] or state[Header.FORMAT] != formats.MONO:
                    pack_bytes(node, row, start)
                else:
                    pack_bits(node, camera, state[Header.LEFT], start)
            elif kind & Kind.SAMPLE:
                shift = node[Node.SHIFT]
                last = (1 << shift) - 1  # the row and column to take, of each block
                sampler = node[Sample.SAMPLER]
                if ~state[Header.SCANNED_ROWS] & last:
                    pixels_given = 0
                elif (
                    last
                    or state[Header.FORMAT] != formats.GREY
                    or ptr32(base + sampler)[Sampler.PICK] != 0
                    or row & 3
                    or pixels_given & 7
                ):
                    out = node[Node.NEWEST] = node[Node.RING]
                    sample(base >> 2, sampler, camera >> 2, camera & 3, last, shift, out)
                else:  # the camera's own row is the channel, in whole aligned words
                    node[Node.NEWEST] = 0
            elif HELD & Part.HALVE and kind & Kind.HALVE:
                halve(base, node, row)
                if node[Node.SEEN]:
                    pixels_given = 0
            elif HELD & Part.CONTRAST:
                take_contrast(base, node, row if int(node) != below else 0, gains)
                if node[Node.SEEN] <= node[Contrast.RADIUS]:
                    pixels_given = 0
            node = ptr32(int(node) + NODE_BYTES if pixels_given else base + node[Node.NEXT])
        if not below:
            state[Header.SCANNED_ROWS] += 1
            camera += state[Header.STRIDE]
        rows -= 1
    return None
