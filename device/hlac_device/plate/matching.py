"""Neural matching: score a located cluster against long-term memory (equations 7 to 10)."""

from array import array
from struct import pack_into, unpack_from

from hlac_device.plate.maps import A, Maps
from hlac_device.plate.memory import Memory
from hlac_device.plate.selection import layouts
from hlac_spec import plate
from hlac_spec.plate import (
    SIDE,
    TEMPLATE_HEIGHT,
    TEMPLATE_WIDTH,
    WINDOW_HEIGHT,
    WINDOW_WIDTH,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hlac_device.plate.selection import Pose

# The map holds the lateral sum of the cluster's dots (equation 9). From INK up a pixel is part
# of the pattern. From GAP up it has the closure weight, CLOSURE/16; below that, none.
INK = 152
GAP = 80
CLOSURE = 8
RIVALS = 4  # symbols whose pose is refined
ENTRY = "<2i6h"  # the score of the best layout with this symbol in it; the symbol's own; its pose
ENTRY_BYTES = 20


def _tilt_cost(turn: int, slant: int) -> int:
    """Upright readings are the likelier: a 1 with a long flag, turned far enough, is a 7."""
    return turn * turn // 80 + max(3 * slant, -9 * slant) // 8


class Reading:
    """For each place in a figure: every symbol's score, and the winner's template."""

    def __init__(self) -> None:
        self.text = ""
        self.scores: list[Sequence[int]] = []
        self.templates: list[int] = []
        self.score = self.margin = 2 * plate.ONE  # of the weakest place
        self.mean = 0
        self.off_centre = 0  # in 1/512 of a cell


class Matcher:
    def __init__(self, maps: Maps, memory: Memory) -> None:
        self._maps = maps
        self._memory = memory
        self._symbols = len(memory.names)
        # An ENTRY for each symbol in three places: alone, and first and second of a pair. Tuples
        # would cost many times the heap.
        self._table = bytearray(3 * self._symbols * ENTRY_BYTES)

    def read(self, thorough: bool) -> "Reading | None":
        """The best reading of the cluster in map A; None if no symbol could fit it."""
        best = None
        for length in self._survey(2 if thorough else 1):
            reading = Reading()
            for place in range(length - 1, 2 * length - 1):
                self._decide(reading, length, place, RIVALS if thorough else 2)
            rival, best = best, best if best and best.mean >= reading.mean else reading
            if rival:
                best.margin = min(best.margin, abs(rival.mean - reading.mean))
        return best

    def _survey(self, cuts: int) -> "list[int]":
        """Fill the table from every layout. Returns the numbers of symbols that layouts had."""
        lengths: list[int] = []
        for layout in layouts(self._maps, cuts):
            rows = [self._scan(pose) for pose in layout]
            for index, pose in enumerate(layout):
                partner = max(rows[1 - index]) if rows[1:] else 0
                at = (len(layout) - 1 + index) * self._symbols * ENTRY_BYTES
                for score in rows[index]:
                    if (
                        len(layout) not in lengths
                        or score + partner > unpack_from("<i", self._table, at)[0]
                    ):
                        pack_into(ENTRY, self._table, at, score + partner, score, *pose)
                    at += ENTRY_BYTES
            if len(layout) not in lengths:
                lengths.append(len(layout))
        return lengths

    def _decide(self, reading: Reading, length: int, place: int, rivals: int) -> None:
        """Add a place's winner to the reading. Symbols pay for what their cut costs the partner."""
        first = place * self._symbols * ENTRY_BYTES
        order = sorted(
            range(self._symbols),
            key=lambda s: (-unpack_from("<i", self._table, first + s * ENTRY_BYTES)[0], s),
        )
        scores = array("i", bytes(4 * self._symbols))
        winner = order[0]
        for rank, symbol in enumerate(order):
            total, score, *pose = unpack_from(ENTRY, self._table, first + symbol * ENTRY_BYTES)
            if not rank:
                partner = total - score
            cost = max(0, partner - (total - score))
            if rank < rivals:
                score, template = self._refine(symbol, pose)
            scores[symbol] = score - cost
            if not rank or (rank < rivals and scores[symbol] > scores[winner]):
                winner, shape, side = symbol, template, (pose[2] + pose[4], pose[2], pose[4])[place]
        runner_up = max([0] + [scores[symbol] for symbol in order if symbol != winner])
        reading.text += self._memory.names[winner]
        reading.scores.append(scores)
        reading.templates.append(shape)
        reading.score = min(reading.score, scores[winner])
        reading.margin = min(reading.margin, scores[winner] - runner_up)
        reading.mean += scores[winner] // length
        reading.off_centre += side

    def _scan(self, pose: "Pose") -> "Sequence[int]":
        """Every symbol's best score."""
        self._match(pose, 0, self._memory.starts[-1])
        return [self._best(0, symbol, pose)[0] for symbol in range(self._symbols)]

    def _refine(self, symbol: int, pose: "Pose") -> "tuple[int, int]":
        """Nudge the turn, the slant and each side of the box by one small step, if that helps."""
        first, end = self._memory.starts[symbol : symbol + 2]
        half_pixel = (pose[5] - pose[3]) // (2 * WINDOW_HEIGHT)
        self._match(pose, first, end - first)
        best = self._best(first, symbol, pose)
        for index in (0, 1, 2, 3, 4, 5, 0, 1):
            step = 8 if index < 2 else half_pixel
            for change in (step, -step):
                pose[index] += change
                self._match(pose, first, end - first)
                trial = self._best(first, symbol, pose)
                if trial[0] > best[0]:
                    best = trial
                    break
                pose[index] -= change
        return best

    def _best(self, first: int, symbol: int, pose: "Pose") -> "tuple[int, int]":
        """The symbol's best score and template, after a `_match` of those from `first` on."""
        start, end = self._memory.starts[symbol : symbol + 2]
        scores = self._maps.results
        score = max(scores[start - first : end - first])
        while scores[start - first] != score:
            start += 1
        return score - _tilt_cost(pose[0], pose[1]), start

    def _match(self, pose: "Pose", first: int, count: int) -> None:
        turn, slant, left, top, right, bottom = pose
        du = (right - left) // TEMPLATE_WIDTH
        dv = (bottom - top) // TEMPLATE_HEIGHT
        u = (left + right - du * (WINDOW_WIDTH - 1)) // 2
        v = (top + bottom - dv * (WINDOW_HEIGHT - 1)) // 2
        arguments = [A, self._memory.records_at + first * plate.RECORD_BYTES]
        scale = 256 + (turn * turn >> 8)
        # Back to the map's axes: the first pixel, a step along a row, and a step down.
        for across, down, origin in ((u, v, (SIDE - 1) * 128), (du, 0, 0), (0, dv, 0)):
            across -= slant * down >> 8
            arguments.append(origin + (256 * across - turn * down) // scale)
            arguments.append(origin + (256 * down + turn * across) // scale)
        self._maps.run(plate.MATCH, arguments + [INK, GAP, CLOSURE], self._memory.data, count)
