"""Neural matching: score a located cluster against long-term memory (equations 7 to 10)."""

from struct import unpack_from

from hlac_device.plate.maps import A, Maps
from hlac_device.plate.selection import layouts
from hlac_spec import plate
from hlac_spec.plate import MARGIN, SIDE, TEMPLATE_HEIGHT, TEMPLATE_WIDTH, Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hlac_device.plate.selection import Pose

    Match = tuple[int, int, int, Pose]  # score, symbol, template, pose

# The map holds the lateral sum of the cluster's dots (equation 9). From INK up a pixel is part
# of the pattern. From GAP up it has the closure weight, CLOSURE/16; below that, none.
INK = 152
GAP = 80
CLOSURE = 8
RIVALS = 4  # symbols whose pose is refined


def _tilt_cost(turn: int, slant: int) -> int:
    """Upright readings are the likelier: a 1 with a long flag, turned far enough, is a 7."""
    return turn * turn // 80 + max(3 * slant, -9 * slant) // 8


class Reading:
    """For each place in a figure, every symbol's best match, the winner first."""

    def __init__(self, places: "list[list[Match]]", names: "Sequence[str]") -> None:
        self.places = places
        self.text = "".join(names[place[0][1]] for place in places)
        self.score = min(place[0][0] for place in places)
        self.mean = sum(place[0][0] for place in places) // len(places)
        left, right = places[0][0][3][2], places[-1][0][3][4]
        self.off_centre = abs(left + right) >> 9  # cells
        self.margin = min(place[0][0] - (place[1][0] if place[1:] else 0) for place in places)


class Matcher:
    def __init__(self, maps: Maps, memory: Memory) -> None:
        self._maps = maps
        self._memory = memory

    def read(self, thorough: bool) -> "Reading | None":
        """The best reading of the cluster in map A; None if no symbol could fit it."""
        readings = []
        for tables in self._survey(2 if thorough else 1):
            places = [self._rank(table, RIVALS if thorough else 2) for table in tables]
            readings.append(Reading(places, self._memory.names))
        if len(readings) < 2:
            return readings[0] if readings else None
        best, other = readings if readings[0].mean >= readings[1].mean else readings[::-1]
        best.margin = min(best.margin, best.mean - other.mean)
        return best

    def _survey(self, cuts: int) -> "list[list[list[tuple[int, Match]]]]":
        """For one symbol and for two, by place and symbol: the best whole layout's score, and
        the symbol's match in it. The two symbols of a layout share their turn and slant.
        """
        starts = self._memory.starts
        found: list[list[list[tuple[int, Match]]]] = [[], []]
        for layout in layouts(self._maps, cuts):
            rows = []
            for pose in layout:
                scores = self._scores(pose, 0, starts[-1])
                rows.append([self._best(scores, 0, s, pose) for s in range(len(starts) - 1)])
            tops = [max(row)[0] for row in rows]
            tables = found[len(layout) - 1]
            for place, row in enumerate(rows):
                entries = [(match[0] + sum(tops) - tops[place], match) for match in row]
                if place == len(tables):
                    tables.append(entries)
                tables[place] = [max(pair) for pair in zip(tables[place], entries)]
        return [tables for tables in found if tables]

    def _rank(self, table: "list[tuple[int, Match]]", rivals: int) -> "list[Match]":
        """One place's matches, best first. Each pays for what its cut costs the other place."""
        table.sort(reverse=True)
        partner = table[0][0] - table[0][1][0]
        ranked = []
        for index, (total, match) in enumerate(table):
            cost = max(0, partner - (total - match[0]))
            score, symbol, template, pose = self._refine(match) if index < rivals else match
            ranked.append((score - cost, symbol, template, pose))
        return sorted(ranked, reverse=True)

    def _refine(self, match: "Match") -> "Match":
        """Nudge the turn, the slant and each side of the box by one small step, if that helps."""
        _, symbol, _, start = match
        first, end = self._memory.starts[symbol : symbol + 2]
        half_pixel = (start[5] - start[3]) // (2 * TEMPLATE_HEIGHT)
        for index in (0, 1, 2, 3, 4, 5, 0, 1):
            for sign in (1, -1):
                pose = match[3][:]
                pose[index] += sign * (8 if index < 2 else half_pixel)
                trial = self._best(self._scores(pose, first, end - first), first, symbol, pose)
                if trial[0] > match[0]:
                    match = trial
                    break
        return match

    def _best(self, scores: "Sequence[int]", first: int, symbol: int, pose: "Pose") -> "Match":
        """The symbol's best template, given the scores of the templates from `first` on."""
        start, end = self._memory.starts[symbol : symbol + 2]
        own = scores[start - first : end - first]
        score = max(own)
        return score - _tilt_cost(pose[0], pose[1]), symbol, start + own.index(score), pose

    def _scores(self, pose: "Pose", first: int, count: int) -> "Sequence[int]":
        turn, slant, left, top, right, bottom = pose
        du = (right - left) // (TEMPLATE_WIDTH - 2 * MARGIN)
        dv = (bottom - top) // (TEMPLATE_HEIGHT - 2 * MARGIN)
        u = (left + right - du * (TEMPLATE_WIDTH - 1)) // 2
        v = (top + bottom - dv * (TEMPLATE_HEIGHT - 1)) // 2
        arguments = [A, self._memory.records_at + first * plate.RECORD_BYTES]
        scale = 256 + (turn * turn >> 8)
        # Back to the map's axes: the first pixel, a step along a row, and a step down.
        for across, down, origin in ((u, v, (SIDE - 1) * 128), (du, 0, 0), (0, dv, 0)):
            across -= slant * down >> 8
            arguments.append(origin + (256 * across - turn * down) // scale)
            arguments.append(origin + (256 * down + turn * across) // scale)
        self._maps.run(plate.MATCH, arguments + [INK, GAP, CLOSURE], self._memory.data, count)
        return unpack_from("<%dh" % count, self._maps.state, plate.RESULTS)
