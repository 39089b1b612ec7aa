"""Counting the masks centred in each tile of a grid."""

from hlac_device.layout import COUNTS_BYTES, Header, Node, Tiles, Tiling
from hlac_device.viper.counting import NEIGHBOURS_BYTES, count_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hlac_device.viper.types import micropython, ptr8, ptr32


@micropython.viper
def count_tiles(state: ptr32, node: ptr32, up: int, middle: int, down: int, tables: ptr8) -> object:
    tiling = ptr32(int(state) + node[Tiles.TILING])
    y = node[Node.SEEN] - tiling[Tiling.ROWS_BEFORE]
    node[Node.SEEN] += 1
    if y <= 0:
        node[Tiles.TILE_ROW] = 0
    elif y == (node[Tiles.TILE_ROW] + 1) * tiling[Tiling.TILE_HEIGHT]:
        node[Tiles.TILE_ROW] += 1

    if y >= 0 and node[Tiles.TILE_ROW] < tiling[Tiling.ROWS]:
        tile = node[Tiles.TILE_ROW] * tiling[Tiling.COLUMNS]
        counts = ptr32(int(state) + node[Tiles.COUNTS] + tile * COUNTS_BYTES)
        chosen = int(state) + state[Header.SCRATCH] + NEIGHBOURS_BYTES
        x = tiling[Tiling.LEFT]
        tile_end = x + tiling[Tiling.TILE_WIDTH]
        grid_end = x + tiling[Tiling.TILE_WIDTH] * tiling[Tiling.COLUMNS]
        if grid_end > node[Node.WIDTH]:
            grid_end = node[Node.WIDTH]
        # Each span of pixels lies within one tile and one word.
        while x < grid_end:
            word = x >> 5
            span_end = (x | 31) + 1
            if span_end > tile_end:
                span_end = tile_end
            centres = ((2 << (span_end - x - 1)) - 1) << (x & 31) & ptr32(middle)[word]
            if centres:
                ptr32(chosen)[0] = centres
                centre_row = chosen - (word << 2)
                count_words(
                    state, node, counts, centre_row, up, middle, down, word, word + 1, tables
                )
            x = span_end
            if x == tile_end:
                tile_end += tiling[Tiling.TILE_WIDTH]
                counts = ptr32(int(counts) + COUNTS_BYTES)
    return None
