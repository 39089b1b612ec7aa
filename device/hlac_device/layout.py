"""The interface to a kernel: `run(state, operation, data, rows)`.

`state` is one array of 32-bit words: a header, then nodes, tables and buffers. References within
it are byte offsets from its start. `device/kernel/hlac_state.h` describes every field.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Buffer = Any  # anything with the buffer protocol and one-byte items
    Kernel = Callable[[Any, int, Buffer, int], object]

# Operations. `data` holds pixels for MEASURE, SCAN and FRAME, and the model file for DECIDE.
BEGIN = 0
MEASURE = 1
SETTLE = 2
SCAN = 3
END = 4
FRAME = 5  # all of the above on one whole frame
DECIDE = 6
TALLY = 7  # bring the counts up to date without ending the frame
CLEAR = 8  # zero the counts but keep the line buffers

# The header words that the runtime writes or reads.
WIDTH = 1
STRIDE = 2
LEFT = 3
OFFSET = 4
UNFAMILIAR = 7
WINNER = 8
MARGIN = 9
COUNTS = 10
RAW = 11
STATS = 17
HEADER_WORDS = 27
NODE_WORDS = 14
