"""Passive process, second half: split the plate into colour clusters.

A cluster is the cells that lie beyond the ground along some direction of colour space. Each
direction is chosen against the dot-to-dot variation of the ground, so that the mix of dot
colours, the paper between the dots and a colour cast all drop out.
"""

from hlac_device.plate.colour import (
    VIVIDNESS,
    clearest,
    discriminant,
    dot,
    scaled,
    times,
    vivid_step,
)
from hlac_device.plate.maps import COLOURS, UNIT, A, B, C, Maps, quantile, root
from hlac_spec.plate import RADIUS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from hlac_device.plate.colour import Matrix, Vector
    from hlac_device.plate.maps import Mask

PATTERN = (A, 128, 255)
GROUND = (B, 0, 32)
SPECK = 12  # cells
MOST_ON_EDGE = 12  # cells on the outermost ring; a cluster with more is a path or the ground
OUTSKIRTS = 48  # a squared radius
MOST_ON_OUTSKIRTS = 256  # cells; a cluster with more is the plate itself
FAINT_EDGE = 66  # a faint figure would be lost among the rim's specks
SHARES = (0, 9, 20)  # sixteenths of the most vivid step that a deficient eye may still see


def rim_of(edge: int) -> "Mask":
    """The outer ring of a disc that ends at squared radius `edge`. It holds only ground."""
    return RADIUS, edge * 45 // 64, edge


class Cluster:
    """`contrast` is the step of colour from the ground, in levels of 255. `salience` sets that
    step against all the broad changes of colour on the plate: near 150 if there are no others.
    """

    def __init__(self, maps: Maps, shapes: "Matrix", may_be_figure: bool) -> None:
        pattern, ground = maps.moments(PATTERN), maps.moments(GROUND)
        self.may_be_figure = may_be_figure
        self.cells = pattern.count
        self.step = [pattern.mean(i) - ground.mean(i) for i in range(3)]
        self.noise = ground.matrix()
        vividness = dot(VIVIDNESS, [value * value for value in self.step])
        self.contrast = root(vividness) >> 9
        total = max(pattern.count + ground.count, 1)
        variance = vividness * pattern.count * ground.count // (total * total) >> 8
        self.salience = 100 * variance // (dot(VIVIDNESS, [shapes[i][i] for i in range(3)]) + 256)


class Disc:
    """The colour maps out to squared radius `edge`. A cluster is in map A until the next comes."""

    def __init__(self, maps: Maps, edge: int) -> None:
        self._maps, self._edge, self._rim = maps, edge, rim_of(edge)
        self._whole = maps.moments((RADIUS, 0, edge))
        self._ground = maps.moments(self._rim)
        self._noise = self._ground.matrix()
        for out, source in zip((A, B, C), COLOURS):
            maps.blur(out, source, 5)
        self._shapes = maps.moments((RADIUS, 0, edge * 13 // 16), (A, B, C)).matrix()
        self._step = vivid_step(self._shapes)
        self._vivid = self._inward(discriminant(self._noise, self._step))

    def plain_clusters(self) -> "Iterator[Cluster]":
        """What normal vision might take for the figure: the most vivid shape, and the clearest."""
        cells = 0
        for direction in (self._vivid, self._inward(clearest(self._shapes, self._noise))):
            cluster = self._settle(direction)
            if cluster and abs(cluster.cells - cells) > cells >> 4 and self._inside_rim():
                cells = cluster.cells
                yield cluster

    def hidden_clusters(self) -> "Iterator[Cluster]":
        """What is left for an eye that sees little or nothing of the most vivid step."""
        blind, vivid = clearest(self._shapes, self._noise, self._step), self._vivid
        blind_size, vivid_size = (root(dot(d, times(self._shapes, d))) for d in (blind, vivid))
        for share in SHARES:
            for sign in (16, -16):
                mix = [sign * b * vivid_size + share * v * blind_size for b, v in zip(blind, vivid)]
                if self._extract(scaled(mix), self._rim, True) and self._inside_rim():
                    yield Cluster(self._maps, self._shapes, False)

    def _inward(self, direction: "Vector") -> "Vector":
        """The direction or its opposite: the one that leads from the rim to the middle's colour."""
        lead = dot(direction, [self._whole.mean(i) - self._ground.mean(i) for i in range(3)])
        return direction if lead >= 0 else [-value for value in direction]

    def _settle(self, direction: "Vector") -> "Cluster | None":
        """Extract a cluster, then again in the direction that best parts it from its ground."""
        ground = self._rim
        for _ in range(3):
            if not self._extract(direction, ground, False):
                return None
            cluster = Cluster(self._maps, self._shapes, True)
            direction, ground = discriminant(cluster.noise, cluster.step), GROUND
        return cluster

    def _extract(self, direction: "Vector", ground: "Mask", faint: bool) -> bool:
        """Put the cluster's strength in map A and the new GROUND in B. False if there is none."""
        maps = self._maps
        # Scaled to a standard deviation of 24 levels, about a mean of 100.
        spread = max(root(dot(direction, times(self._whole.matrix(), direction))), 8 * UNIT)
        weights = [value * UNIT * 16 * 24 // spread for value in direction]
        centre = dot(weights, [self._whole.mean(i) for i in range(3)]) >> 8
        maps.mix(A, COLOURS, weights, 100 * UNIT - centre)
        if faint:
            maps.blur(A, A, 2)
        floor = quantile(maps.histogram(ground, A), 500)
        counts = maps.histogram((RADIUS, 0, self._edge), A)
        # The cut lies half way from the ground to a typical cell beyond the cut.
        top = quantile(counts, 930 if faint else 985)
        for _ in range(0 if faint else 3):
            cut = (floor + top) // 2
            top = cut + quantile(counts[cut:], 600)
        if top - floor < 8:
            return False
        gain = 288 * UNIT // (top - floor)
        maps.mix(A, (A,), (gain,), -floor * gain, beyond=(FAINT_EDGE if faint else self._edge, 0))
        self._drop_specks(faint)
        maps.mix(B, (B,), (UNIT,), beyond=(self._edge, 255))
        maps.blur(B, B)
        return True

    def _drop_specks(self, faint: bool) -> None:
        """Keep in map A, and mark in B, only dots that belong to a sizeable group."""
        maps = self._maps
        maps.threshold(B, A, 112)
        maps.blur(B, B)
        maps.regions(B, (B, 128 if faint else 48, 255), 2)
        largest = quantile(maps.histogram((B, 1, 255), B), 999)
        maps.threshold(B, B, max(SPECK >> 2, largest // 16))
        maps.blur(C, B)
        maps.threshold(C, C, 16)
        maps.mix(A, (A, C), (UNIT, UNIT), -255 * UNIT)

    def _inside_rim(self) -> bool:
        cells, outer, outermost = (
            sum(self._maps.histogram((RADIUS, start, 255), A)[128:])
            for start in (0, OUTSKIRTS, self._edge * 57 // 64)
        )
        return cells > SPECK and outer <= MOST_ON_OUTSKIRTS and outermost <= MOST_ON_EDGE
