"""The operation that matches a window of a map against templates."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    import micropython

    from hlac_device.viper.types import ptr8, ptr16, ptr32

# The pattern's 36 bytes of ink, then its 36 of closure; and the number of bits in each byte.
_PATTERN = bytearray(72)
_BITS = bytes(bin(value).count("1") for value in range(256))


@micropython.viper
def match(state: ptr8, data: ptr8, count: int) -> int:
    arg, scores = ptr32(state), ptr16(int(state) + 64)
    pattern, bits = ptr8(_PATTERN), ptr8(_BITS)
    sign = 1
    sign <<= 31
    for at in range(72):
        pattern[at] = 0
    inked = at = 0
    for j in range(22):
        x = (arg[2] ^ sign) - sign + j * ((arg[6] ^ sign) - sign)
        y = (arg[3] ^ sign) - sign + j * ((arg[7] ^ sign) - sign)
        for i in range(16):
            value = 0
            if x >= 0 and x < 16128 and y >= 0 and y < 16128:
                k = arg[0] + (y >> 8) * 64 + (x >> 8)
                top = (state[k] << 8) + (state[k + 1] - state[k]) * (x & 255)
                bottom = (state[k + 64] << 8) + (state[k + 65] - state[k + 64]) * (x & 255)
                value = ((top << 8) + (bottom - top) * (y & 255)) >> 16
            if value >= arg[8]:
                inked += 1
            if i > 0 and i < 15 and j > 0 and j < 21:
                if value >= arg[8]:
                    pattern[at >> 3] |= 1 << (at & 7)
                elif value >= arg[9]:
                    pattern[36 + (at >> 3)] |= 1 << (at & 7)
                at += 1
            x += (arg[4] ^ sign) - sign
            y += (arg[5] ^ sign) - sign
    for index in range(count):
        record = ptr8(int(data) + arg[1] + 40 * index)
        hits = closures = k = 0
        while k < 36:
            value = record[k + 4]
            if value:
                hits += bits[value & pattern[k]]
                closures += bits[value & pattern[k + 36]]
            k += 1
        value = (hits + (closures * arg[10] >> 4)) * (record[0] | record[1] << 8)
        value += (1 << 18) - 2 * (inked - hits) * (record[2] | record[3] << 8)
        scores[index] = 0 if value < 0 else (value >> 6) * 1000 >> 12
    return 0
