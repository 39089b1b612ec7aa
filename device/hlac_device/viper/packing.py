"""Binarising a row into packed bits. No word is read unaligned, or outside the row."""

from hlac_device.layout import Node, Threshold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hlac_device.viper.types import R1, R2, micropython, ptr8, ptr16, ptr32


_LOW_TOPS = 0x08080808
_GATHER = 0x00204081


@micropython.viper
def pack_bytes(node: ptr32, row: int, start: int) -> object:
    level = node[Threshold.LEVEL]
    dark = node[Threshold.DARK]
    flip = -dark
    width = node[Node.WIDTH]
    lead = -row & 3
    if lead and lead > width:
        lead = width

    # Adding `lift` to a byte's low seven bits carries into bit 7 if they reach the level's, and
    # the byte's own top bit settles the rest. A multiplication gathers eight such bits.
    tops = _LOW_TOPS
    tops <<= 4
    lows = ~tops
    out = ptr8(start)
    source: R1 = row + lead
    end = source + ((width - lead) & -16)
    if level > 128:
        lift = (256 - level) * 0x01010101
        while source != end:
            x: R2 = ptr32(source)[0]
            four = ((x & lows) + lift & x) >> 4 & _LOW_TOPS
            x = ptr32(source)[1]
            out[0] = ((x & lows) + lift & x & tops | four) * _GATHER >> 24 ^ flip
            x = ptr32(source)[2]
            four = ((x & lows) + lift & x) >> 4 & _LOW_TOPS
            x = ptr32(source)[3]
            out[1] = ((x & lows) + lift & x & tops | four) * _GATHER >> 24 ^ flip
            out = ptr8(int(out) + 2)
            source += 16
    else:
        lift = (128 - level) * 0x01010101
        # No pixel reaches the level without a bit at or above the level's highest, so one test
        # passes over most of a dark background.
        x = level >> 1 | level >> 2
        x |= x >> 2
        bright = ~((x >> 4 | x) * 0x01010101)
        seldom_dark = (level - 1) >> 8 | dark
        while source != end:
            x = ptr32(source)[0]
            if seldom_dark or (x | ptr32(source)[1] | ptr32(source)[2] | ptr32(source)[3]) & bright:
                four = ((x & lows) + lift | x) >> 4 & _LOW_TOPS
                x = ptr32(source)[1]
                out[0] = (((x & lows) + lift | x) & tops | four) * _GATHER >> 24 ^ flip
                x = ptr32(source)[2]
                four = ((x & lows) + lift | x) >> 4 & _LOW_TOPS
                x = ptr32(source)[3]
                out[1] = (((x & lows) + lift | x) & tops | four) * _GATHER >> 24 ^ flip
            else:
                ptr16(out)[0] = 0
            out = ptr8(int(out) + 2)
            source += 16

    # The pixels after the last whole group, then those before the first aligned word.
    source = row + width
    if source != end:
        bits: R2 = 0
        while source != end:
            source -= 1
            bits = (ptr8(source)[0] + 256 - level) >> 8 ^ dark | bits << 1
        ptr16(out)[0] = bits
    if lead:
        bits = 0
        source = row + lead
        while source != row:
            source -= 1
            bits = (ptr8(source)[0] + 256 - level) >> 8 ^ dark | bits << 1
        halves = ptr16(start)
        count = (width + 15) >> 4
        i: R1 = 0
        while i != count:
            bits |= halves[i] << lead
            halves[i] = bits
            bits >>= 16
            i += 1
        halves[i - 1] &= 0xFFFF >> (-width & 15)
    return None


@micropython.viper
def pack_bits(node: ptr32, camera: int, left: int, start: int) -> object:
    """Take a row that the camera has packed already, from pixel `left` on."""
    source = ptr8((left >> 3) + camera)
    out = ptr8(start)
    width = node[Node.WIDTH]
    # Levels 0 and 256 give the same answer for black and for white.
    kept = 255 * int(node[Threshold.LEVEL] & 255 != 0)
    flip = -(node[Threshold.DARK] ^ int(node[Threshold.LEVEL] == 0))
    left &= 7
    last = (width - 1) >> 3
    bits: R2 = 0
    if (left + width - 1) >> 3 != last:
        bits = source[last + 1]
    i: R1 = last + 1
    while i:
        i -= 1
        bits = source[i] | bits << 8
        out[i] = bits >> left & kept ^ flip
    out[last] &= 255 >> (-width & 7)
    return None
