"""Operations that fill a map: from a frame's row, or from other maps."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    import micropython

    from hlac_device.viper.types import ptr8, ptr16, ptr32


@micropython.viper
def sample(state: ptr8, data: ptr8, line: int) -> int:
    arg = ptr32(state)
    fmt, row, x = arg[0], arg[1], arg[2]
    step, above = arg[3], arg[4]
    sums = ptr16(int(state) + above + 768)
    out = (line >> 2) * 64
    high = 1 if fmt == 2 else 0
    left0 = left1 = left2 = 0
    for cell in range(64):
        at = 5 * cell
        t0 = t1 = t2 = across = down = 0
        if line & 3:
            t0, t1, t2 = sums[at], sums[at + 1], sums[at + 2]
            across, down = sums[at + 3], sums[at + 4]
        for i in range(4):
            if fmt == 5:
                k = row + 3 * (x >> 8)
                p0, p1, p2 = data[k], data[k + 1], data[k + 2]
            elif fmt == 4:
                k = row + 4 * (x >> 9)
                p0, p1, p2 = data[row + 2 * (x >> 8)], data[k + 1], data[k + 3]
            else:
                k = row + 2 * (x >> 8)
                k = data[k + high] << 8 | data[k + 1 - high]
                p0, p1, p2 = (k >> 11) * 33 >> 2, (k >> 5 & 63) * 65 >> 4, (k & 31) * 33 >> 2
            t0 += p0
            t1 += p1
            t2 += p2
            if cell + i:
                across += p0 - left0 if p0 > left0 else left0 - p0
                across += p1 - left1 if p1 > left1 else left1 - p1
                across += p2 - left2 if p2 > left2 else left2 - p2
            if line:
                left0, left1, left2 = state[above], state[above + 1], state[above + 2]
                down += p0 - left0 if p0 > left0 else left0 - p0
                down += p1 - left1 if p1 > left1 else left1 - p1
                down += p2 - left2 if p2 > left2 else left2 - p2
            left0, left1, left2 = p0, p1, p2
            state[above], state[above + 1], state[above + 2] = p0, p1, p2
            above += 3
            x += step
        sums[at], sums[at + 1], sums[at + 2] = t0, t1, t2
        sums[at + 3], sums[at + 4] = across, down
        if line & 3 == 3:
            state[arg[5] + out + cell] = (t0 + 8) >> 4
            state[arg[6] + out + cell] = (t1 + 8) >> 4
            state[arg[7] + out + cell] = (t2 + 8) >> 4
            k = (across if across < down else down) >> 4
            state[arg[8] + out + cell] = k if k < 255 else 255
    return 0


@micropython.viper
def mix(state: ptr8, _data: ptr8, _rows: int) -> int:
    arg = ptr32(state)
    out = arg[0]
    a, b, c = arg[1], arg[2], arg[3]
    sign = 1
    sign <<= 31
    wa, wb, wc = (arg[4] ^ sign) - sign, (arg[5] ^ sign) - sign, (arg[6] ^ sign) - sign
    wx, wy, bias = (arg[7] ^ sign) - sign, (arg[8] ^ sign) - sign, (arg[9] ^ sign) - sign
    at = 0
    while at < 4096:
        value = wa * state[a + at] + wb * state[b + at] + wc * state[c + at]
        value = (value + wx * (at & 63) + wy * (at >> 6) + bias) >> 12
        state[out + at] = 0 if value < 0 else 255 if value > 255 else value
        at += 1
    for y in range(64):
        for x in range(32):
            if ((2 * x - 63) * (2 * x - 63) + (2 * y - 63) * (2 * y - 63)) * 100 >> 12 <= arg[10]:
                break
            state[out + 64 * y + x] = arg[11]
            state[out + 64 * y + 63 - x] = arg[11]
    return 0


@micropython.viper
def divide(state: ptr8, _data: ptr8, _rows: int) -> int:
    arg = ptr32(state)
    target, divisors, zero = arg[0], arg[1], arg[2]
    for at in range(4096):
        value = zero + (state[target + at] - zero) * 128 // (state[divisors + at] + 1)
        state[target + at] = 0 if value < 0 else 255 if value > 255 else value
    return 0


@micropython.viper
def blur(state: ptr8, _data: ptr8, _rows: int) -> int:
    arg = ptr32(state)
    out, row = arg[0], arg[1]
    up = 64  # a copy of the row above, among the results
    for x in range(64):
        state[up + x] = state[row + x]
    for y in range(64):
        down = row + 64 if y < 63 else row
        left = right = here = state[up] + 2 * state[row] + state[down]
        x = 0
        while x < 64:
            state[up + x] = state[row + x]
            x += 1
            if x < 64:
                right = state[up + x] + 2 * state[row + x] + state[down + x]
            state[out] = (left + 2 * here + right + 8) >> 4
            left = here
            here = right
            out += 1
        row += 64
    return 0
