"""The MicroPython half of `tools/speed/viper.py`. Times are the least of `repeats`, in µs."""

import gc
import time
from array import array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hlac_device.viper.types import R1, R2, micropython, ptr8, ptr32


@micropython.viper
def _plain_loop(width: int, height: int, pixels: ptr8, line: ptr8, tally: ptr32) -> int:
    """Slides a 3x3 window over the frame, thresholding the three pixels that enter it."""
    for y in range(height):
        code = 0
        at = y * width
        for x in range(width + 1):
            code = code << 3 & 511
            if x < width:
                if y > 0 and pixels[at + x - width] >= 128:
                    code |= 4
                if pixels[at + x] >= 128:
                    code |= 2
                if y + 1 < height and pixels[at + x + width] >= 128:
                    code |= 1
            if code & 16:
                tally[code] += 1
    return 0


@micropython.viper
def _tuned_loop(width: int, height: int, pixels: ptr8, line: ptr8, tally: ptr32) -> int:
    """The same with the kernel's tricks: a line buffer, registers, and no comparisons."""
    for y in range(height + 1):
        inside = int(y < height)
        row = ptr8(int(pixels) + y * width * inside)
        code: R2 = 0
        x: R1 = 0
        while x ^ width:
            code = (line[x] & 3 | code << 2) << 1
            code |= row[x] >> 7 & inside
            line[x] = code
            if code & 16:
                tally[code & 511] += 1
            x += 1
        if code & 2:
            tally[code << 3 & 511] += 1
    return 0


def _least(job: "Callable[[], object]", repeats: int) -> int:
    times = []
    for _ in range(repeats):
        gc.collect()
        started = time.ticks_us()
        job()
        times.append(time.ticks_diff(time.ticks_us(), started))
    return min(times)


def pixel_loops(pixels: bytes, width: int, height: int, repeats: int) -> "list[list[int]]":
    """For each loop, its time and then its tally of neighbourhoods, short of the 25 sums."""
    results = []
    for loop in _plain_loop, _tuned_loop:
        line, tally = bytearray(width), array("i", bytearray(2048))
        arguments = width, height, pixels, line, tally
        loop(*arguments)
        once = list(tally)
        results.append([_least(lambda: loop(*arguments), repeats)] + once)  # noqa: B023
    return results


def frame_times(pixels: bytes, model: bytes, shape: "list[int]", repeats: int) -> "list[int]":
    """A whole `read`; then Python's own part of it, and of a frame fed 16 rows and 1 row a call."""
    import hlac_device

    reader = hlac_device.load(model, *shape)  # type: ignore[arg-type]
    height, stride = shape[1], shape[3]

    def feed(rows: int) -> None:
        reader.begin()
        for y in range(0, height, rows):
            reader.feed(pixels, min(rows, height - y), y * stride)
        reader.finish()

    whole = _least(lambda: reader.read(pixels, height), repeats)
    reader.kernel = lambda state, operation, data, rows: None
    jobs = lambda: reader.read(pixels, height), lambda: feed(16), lambda: feed(1)
    return [whole] + [_least(job, repeats) for job in jobs]


def heap_bytes(row: bytes, model: bytes, shape: "list[int]") -> int:
    """What code, model and state hold while scanning. Call it before any import of the runtime."""
    gc.collect()
    before = gc.mem_alloc()
    import hlac_device

    reader = hlac_device.load(bytes(memoryview(model)), *shape)  # type: ignore[arg-type]
    for _ in range(shape[1]):
        reader.feed(row, 1)
    gc.collect()
    return gc.mem_alloc() - before
