"""Reading and checking a model file. `docs/spec.md` gives the bytes."""

from struct import calcsize, unpack_from

from hlac_spec import formats, limits
from hlac_spec import planes as records
from hlac_spec.envelope import unseal
from hlac_spec.errors import HlacError
from hlac_spec.planes import Channel, Guard, Level, Meter, Plane

MAGIC = b"HLAC"
VERSION = 1

COUNT = 0
MEASURE = 1
CLASSIFY = 2
TASK_NAMES = ("count", "measure", "classify")

LOGARITHMIC = 1  # flag: weights apply to logarithms of the counts
CONVEYOR = 2  # flag: the model can total an endless stream of rows

HEADER = "<6B10H"
METER = "<4h3B"
PLANE = "<4h8BhBhBhBhBh"
GUARD = "<BbBbBbBb2h"
OUTPUT = "<hii"  # shift, area weight, centre; a WEIGHTS record for each plane follows
WEIGHTS = "<B25h"


def _require(holds: object, what: str) -> None:
    if not holds:
        raise HlacError("the model is invalid: bad " + what)


def _channel(fields: "tuple[int, ...]") -> Channel:
    _require(max(abs(v) for v in fields[:4]) <= limits.MAX_CHANNEL_WEIGHT, "channel")
    return Channel(*fields[:4])


def _terms(fields: "tuple[int, ...]", sources: int) -> "tuple[tuple[int, int], ...]":
    terms = tuple((fields[i], fields[i + 1]) for i in range(0, len(fields), 2) if fields[i + 1])
    _require(all(index < sources for index, _ in terms), "term")
    return terms


class ModelFile:
    """A checked model. Weights, class means and guards stay in `data`, where kernels read them."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._at = unseal(data, MAGIC, VERSION)
        header = self._take(HEADER)
        self.task, self.flags, self.format, meters, planes, self.guard_count = header[:6]
        self.output_count, self.class_count, self.max_width, self.height = header[6:10]
        self.scale = header[10:12]
        self.roi = header[12:] if header[14] else None
        self._check_header(meters, planes)
        self.meters = tuple(self._meter() for _ in range(meters))
        self.planes = tuple(self._plane() for _ in range(planes))
        self.guards_at = self._at
        for index in range(self.guard_count):
            self._skip(calcsize(GUARD))
            self.guard(index)
        self.outputs_at = self._at
        self.shifts = tuple(self._output() for _ in range(self.output_count))
        self.classes_at = self._at
        self._skip(self.class_count * (4 + 2 * self.output_count))
        self.names = tuple(self._text("<B") for _ in range(self.class_count or self.output_count))
        _require(len(set(self.names)) == len(self.names), "names")
        self.notes = self._text("<H")
        _require(self._at == len(data) - 4, "length")

    def guard(self, index: int) -> Guard:
        fields = unpack_from(GUARD, self.data, self.guards_at + index * calcsize(GUARD))
        signals = len(self.meters) * records.STATS_PER_METER
        signals += len(self.planes) * records.SIGNALS_PER_PLANE
        return Guard(_terms(fields[:-2], signals), fields[-2], fields[-1])

    def needs_colour(self) -> bool:
        return formats.has_colour(self.format) and any(
            view.channel != records.LUMA for view in self.planes + self.meters
        )

    def max_rows(self, width: int) -> int:
        return limits.MAX_PIXELS // width

    def check_frame(self, width: int, height: int, fmt: int) -> None:
        """Refuse a frame that this model cannot read. A height of 0 is one not yet known."""
        if not 0 <= fmt < len(formats.NAMES):
            raise HlacError("unknown pixel format %d" % fmt)
        if width < 1:
            raise HlacError("the frame has no columns")
        if width > self.max_width:
            sizes = width, self.max_width
            raise HlacError("the frame is %d pixels wide, but the model allows %d at most" % sizes)
        if height > self.max_rows(width):
            raise HlacError("the frame has more than %d pixels" % limits.MAX_PIXELS)
        if self.roi:
            left, top, columns, rows = self.roi
            if width < left + columns or 0 < height < top + rows:
                raise HlacError(
                    "the frame does not cover the model's region %d,%d,%d,%d" % self.roi
                )
        if not formats.has_colour(fmt) and self.needs_colour():
            raise HlacError("the model needs colour, but the frame is grey")

    def _skip(self, size: int) -> int:
        self._at += size
        _require(self._at <= len(self.data) - 4, "length")
        return self._at - size

    def _take(self, layout: str) -> "tuple[int, ...]":
        return unpack_from(layout, self.data, self._skip(calcsize(layout)))

    def _text(self, length_layout: str) -> str:
        start = self._skip(self._take(length_layout)[0])
        try:
            return str(self.data[start : self._at], "utf-8")
        except UnicodeError:
            raise HlacError("the model is invalid: bad text")

    def _check_header(self, meters: int, planes: int) -> None:
        classifier = self.task == CLASSIFY
        _require(self.task <= CLASSIFY and self.format < len(formats.NAMES), "task or format")
        _require(self.flags in (0, LOGARITHMIC if classifier else CONVEYOR), "flags")
        _require(meters <= limits.MAX_METERS and 0 < planes <= limits.MAX_PLANES, "plane count")
        _require(self.guard_count <= limits.MAX_GUARDS, "guard count")
        _require(0 < self.output_count <= limits.MAX_OUTPUTS, "output count")
        classes = self.class_count
        _require(2 <= classes <= limits.MAX_CLASSES if classifier else not classes, "class count")
        _require(0 < self.max_width <= limits.MAX_WIDTH, "width")
        _require(0 < self.scale[0] <= self.scale[1], "scale")
        if self.roi:
            _require(self.roi[3] and self.roi[0] + self.roi[2] <= self.max_width, "region")
        if self.flags & CONVEYOR:
            _require(not meters and not self.guard_count, "conveyor model")

    def _meter(self) -> Meter:
        fields = self._take(METER)
        step, tail, depth = fields[4:]
        _require(step in (1, 2, 4, 8, 16) and 0 < tail < 24 and depth <= records.SPLIT, "meter")
        return Meter(_channel(fields), step, tail, depth)

    def _plane(self) -> Plane:
        fields = self._take(PLANE)
        stats = len(self.meters) * records.STATS_PER_METER
        level = Level(fields[12], _terms(fields[13:19], stats), fields[19], fields[20])
        plane = Plane(*((_channel(fields),) + fields[4:12] + (level,)))
        _require(level.floor_stat < stats or level.floor_stat == records.NO_STAT, "level")
        _require(plane.shrink in (1, 2, 4, 8) and plane.step in (1, 2, 4, 8), "shrink")
        _require(plane.step <= plane.shrink, "step")
        _require(plane.radius <= limits.MAX_RADIUS and plane.relative | plane.dark < 2, "binariser")
        _require(max(plane.dilate, plane.erode) <= limits.MAX_MORPHOLOGY_STEPS, "morphology")
        _require(0 < plane.displacement <= limits.MAX_DISPLACEMENT, "displacement")
        return plane

    def _output(self) -> int:
        shift, area_weight, _ = self._take(OUTPUT)
        _require((-60 if self.task == MEASURE else 0) <= shift <= 60, "output shift")
        _require(not (area_weight and self.flags & CONVEYOR), "conveyor model")
        for _ in self.planes:
            _require(self.data[self._skip(calcsize(WEIGHTS))] <= limits.MAX_PLANE_SHIFT, "shift")
        return shift
