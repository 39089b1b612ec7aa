"""The plate reader's file and its kernel's interface. `hlac_spec.plate_oracle` defines each op."""

from struct import calcsize, unpack_from

from hlac_spec.envelope import unseal
from hlac_spec.errors import HlacError

MAGIC = b"HLAP"
VERSION = 1

# A template is a bitmap, row after row, least significant bit first. Its figure fills the
# bitmap but for a margin, and a figure narrower than NARROWEST/16 of its height is centred.
TEMPLATE_WIDTH = 16
TEMPLATE_HEIGHT = 22
MARGIN = 1
NARROWEST = 8
TEMPLATE_BYTES = TEMPLATE_WIDTH * TEMPLATE_HEIGHT // 8
WEIGHTS = "<2H"  # 1/G1 and 1/G0 in units of 2**-WEIGHT_BITS; the bitmap follows
WEIGHT_BITS = 18
RECORD_BYTES = 4 + TEMPLATE_BYTES
MAX_TEMPLATES = 512
ONE = 1000  # a matching score of 1.0; a perfect match scores twice that

# The kernel's state: 16 int32 arguments, the results, then maps of SIDE x SIDE bytes.
RESULTS = 64
MAPS = RESULTS + 1024
SIDE = 64
CELLS = SIDE * SIDE
MAP_COUNT = 6
STATE_BYTES = MAPS + MAP_COUNT * CELLS
RADIUS = 0  # in a mask, in place of a map: squared distance from the centre, 100 at the side
SAMPLES = 4 * SIDE  # taken from a frame along each axis

SAMPLE = 0
MIX = 1
BLUR = 2
REGIONS = 3
MOMENTS = 4
HISTOGRAM = 5
MATCH = 6
DIVIDE = 7


class Memory:
    """Long-term memory: a checked reader file. The templates stay in `data`.

    Inside the envelope: the number of symbols (uint16); for each, its number of templates
    (uint16) and its name (a length byte, then UTF-8); zeros up to a multiple of four bytes;
    then every template's record. Symbol `i` owns templates `starts[i]` to `starts[i + 1] - 1`.
    """

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.names: "list[str]" = []
        self.starts = [0]
        at = unseal(data, MAGIC, VERSION)
        _require(at + 6 <= len(data))
        symbols = unpack_from("<H", data, at)[0]
        at += 2
        for _ in range(symbols):
            _require(at + calcsize("<HB") <= len(data) and self.starts[-1] < MAX_TEMPLATES)
            count, length = unpack_from("<HB", data, at)
            _require(count and length)
            at += 3 + length
            try:
                self.names.append(str(data[at - length : at], "utf-8"))
            except UnicodeError:
                _require(False)
            self.starts.append(self.starts[-1] + count)
        self.records_at = (at + 3) & ~3
        _require(0 < self.starts[-1] <= MAX_TEMPLATES)
        _require(self.records_at + self.starts[-1] * RECORD_BYTES == len(data) - 4)


def _require(holds: object) -> None:
    if not holds:
        raise HlacError("the model is invalid: bad templates")
