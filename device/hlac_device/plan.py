"""Laying out a kernel's state. `device/kernel/hlac_state.h` describes every word."""

from array import array

from hlac_device import layout, stages
from hlac_spec import formats
from hlac_spec.planes import LEVEL_TERMS, NO_STAT, STATS_PER_METER, follows_frame

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hlac_spec.model import ModelFile
    from hlac_spec.planes import Level, Meter, Plane

_TALLY_PAIR_BYTES = 512


def _words(size: int) -> int:
    return (size + 3) >> 2 << 2


def _rule(level: "Level") -> "list[int]":
    rule = [level.constant, -1 if level.floor_stat == NO_STAT else level.floor_stat, level.floor]
    for term in level.terms:
        rule.extend(term)
    return rule + [0, 0] * (LEVEL_TERMS - len(level.terms))


class Plan:
    """The state for frames up to `width` wide: `words` to start with, then zeros, `size` bytes."""

    def __init__(
        self,
        planes: "Sequence[Plane]",
        meters: "Sequence[Meter]",
        fmt: int,
        width: int,
        model: "ModelFile | None" = None,
    ) -> None:
        tree = stages.tree(planes, fmt)
        self.width = width
        self.nodes_end = self._node_at(len(tree))
        self.words = array("i", bytearray(self.nodes_end))
        self._spare_tally = 0
        self._scratch = _TALLY_PAIR_BYTES
        # Tables come first, so that buffers are one block to zero and need no initial words.
        tables = [self._table_for(stage) for stage in tree]
        shrinks = self._table([stages.log2(plane.shrink) for plane in planes])
        meters_at = self.size = 4 * len(self.words)
        self.size += 36 * len(meters)

        outputs = model.output_count if model else 0
        self.counts = self.reserve(100 * len(planes))
        raw = self.reserve(8 * outputs)
        stats = self.reserve(4 * STATS_PER_METER * len(meters))
        for meter in meters:
            totals = self.reserve(12 + (1024 if meter.depth else 0))
            self._table(stages.sampler(fmt, meter.channel))
            self._table((stages.log2(meter.step), meter.tail, meter.depth, totals))
            self._scratch = max(self._scratch, width // meter.step + 2)
        for index, stage in enumerate(tree):
            parent = self._node_at(stage.parent) if stage.parent >= 0 else 0
            head = [stage.key[0], parent, self._node_at(stage.next), stage.key[1], 0]
            self._put(self._node_at(index), head + self._node(stage, tables[index]))

        logarithmic = model.flags & 1 if model else 0
        work_end = self.size
        self.reserve(max(self._scratch, 4 * outputs + 100 * len(planes) * logarithmic))
        header = [fmt, width, formats.row_bytes(fmt, width), 0, 0, 0, 0, 0, 0, 0, self.counts, raw]
        header += [self.nodes_end, meters_at, len(meters), shrinks, len(planes), stats]
        header += [work_end, work_end]
        if model:
            header += [model.guards_at, model.guard_count, model.outputs_at, outputs]
            header += [model.classes_at, model.class_count, logarithmic]
        self._put(0, header)

    def state(self) -> "array[int]":
        state = array("i", bytearray(self.size))
        state[: len(self.words)] = self.words
        return state

    def reserve(self, size: int) -> int:
        self.size += _words(size)
        return self.size - _words(size)

    @staticmethod
    def _node_at(index: int) -> int:
        return 4 * (layout.HEADER_WORDS + layout.NODE_WORDS * index)

    def _put(self, offset: int, values: "Sequence[int]") -> None:
        self.words[offset >> 2 : (offset >> 2) + len(values)] = array("i", values)

    def _table(self, values: "Sequence[int]") -> int:
        self.words.extend(array("i", values))
        return 4 * (len(self.words) - len(values))

    def _table_for(self, stage: stages.Stage) -> int:
        if stage.key[0] == stages.SAMPLE:
            return self._table(stage.key[2])
        if stage.key[0] == stages.THRESHOLD and follows_frame(stage.key[3]):
            return self._table(_rule(stage.key[3]))
        return 0

    def _tally(self) -> int:
        """A tally uses bytes 128-255 and 384-511 from its offset, so two interleave."""
        offset, self._spare_tally = self._spare_tally, 0
        if not offset:
            offset = self.reserve(_TALLY_PAIR_BYTES)
            self._spare_tally = offset - 128
        return offset

    def _node(self, stage: stages.Stage, table: int) -> "list[int]":
        """A node's words from `ring` on."""
        kind, shift = stage.key[:2]
        width = self.width >> shift
        if kind == stages.COUNT:
            displacement, plane = stage.key[2:]
            tally = self._tally() if displacement == 1 else 0
            return [0, 0, 0, 0, 0, displacement, self.counts + 100 * plane, tally]
        if kind >= stages.THRESHOLD:
            # Whole 64-bit words for hosts, and one zero word between rows.
            pitch = ((width + 63) >> 6 << 3) + 4
            size = pitch * (2 * stage.reach + 1)
            ring = self.reserve(size + 4) + 4
            node = [ring, pitch, size, ring, 0, stage.key[2]]
            if kind == stages.THRESHOLD:
                level = min(max(stage.key[3].constant, 0), 256)
                node[5:] = [level, stage.key[2], table, stage.lag]
            return node
        pitch = _words(width)
        out = self.reserve(pitch)
        if kind != stages.CONTRAST:
            return [out, 0, 0, out, 0, table or self.reserve(2 * pitch)]
        radius, relative = stage.key[2:]
        side = 2 * radius + 1
        ring = self.reserve(pitch * (side + 2))
        self._scratch = max(self._scratch, 4 * (pitch + side))
        return [ring, pitch, pitch * side, out, 0, radius, (1 << 22) // side**2, relative, ring]
