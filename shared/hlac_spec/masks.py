"""The 25 masks of Otsu and Kurita, in the order most published code shares."""

_DRAWING = """
...  ...  ..#  .#.  #..  ...  ..#  .#.  #..  ..#  .#.  #..  ...
.#.  .##  .#.  .#.  .#.  ###  .#.  .#.  .#.  ##.  .#.  .#.  ##.
...  ...  ...  ...  ...  ...  #..  .#.  ..#  ...  #..  .#.  ..#

...  ..#  .#.  #..  .#.  #..  ...  ...  ...  ..#  .#.  #.#
.##  .#.  .#.  .##  ##.  .#.  ##.  .#.  .##  .#.  .##  .#.
#..  .#.  ..#  ...  ...  #..  .#.  #.#  .#.  ..#  ...  ...
"""

#: Each mask as the (dy, dx) offsets of its pixels; y grows downward.
MASKS = tuple(
    tuple((y - 1, x - 1) for y in range(3) for x in range(3) if rows[y][x] == "#")
    for band in _DRAWING.strip().split("\n\n")
    for rows in zip(*(line.split() for line in band.splitlines()))
)
MASK_COUNT = len(MASKS)

# The masks from which edges and corners are counted, by the centre's neighbours.
MASK_EAST = MASKS.index(((0, 0), (0, 1)))
MASK_NORTH = MASKS.index(((-1, 0), (0, 0)))
MASK_NORTH_AND_EAST = MASKS.index(((-1, 0), (0, 0), (0, 1)))

#: The masks that flips and quarter turns carry into each other.
SYMMETRY_CLASSES = (
    (0,),
    (1, 3),
    (2, 4),
    (5, 7),
    (6, 8),
    tuple(range(9, 17)),
    (17, 19, 21, 23),
    (18, 20, 22, 24),
)
