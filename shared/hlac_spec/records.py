"""The records that every model file has, as `struct` formats. A head defines its own.

Kernels read guards in place, so that record's size and offsets are given too, in bytes.
"""

from struct import calcsize

HEADER = "<6B10H"
HEADER_2 = "<2B"  # what version 2 adds: the head, and whether each plane is followed by a ZONE
METER = "<4h3B"
PLANE = "<4h8BhBhBhBhBh"
ZONE = "<4H"  # left, top, width, height; all 0 for none

GUARD = "<BbBbBbBb2h"  # four terms of (signal, gain), then the low and high bounds
GUARD_TERM_BYTES = calcsize("<Bb")
GUARD_LOW = calcsize("<BbBbBbBb")
GUARD_HIGH = calcsize("<BbBbBbBbh")
GUARD_BYTES = calcsize(GUARD)
