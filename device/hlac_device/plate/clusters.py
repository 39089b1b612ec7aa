"""Passive process, second half: split the plate into colour clusters.

A cluster is the cells that lie beyond the ground along some direction of colour space. Each
direction is chosen against the dot-to-dot variation of the ground, so that the mix of dot
colours, the paper between the dots and a colour cast all drop out.
"""

from hlac_device.plate import colour
from hlac_device.plate.colour import VIVIDNESS, dot, times
from hlac_device.plate.maps import COLOURS, RADIUS, UNIT, A, B, C, D, Maps, quantile, root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from hlac_device.plate.colour import Matrix, Vector
    from hlac_device.plate.maps import Mask

EDGE = 88  # cells past this squared radius may be off the plate
DISC = (RADIUS, 0, EDGE)
RIM = (RADIUS, 62, EDGE)
MIDDLE = (RADIUS, 0, 64)
PATTERN = (A, 128, 255)
GROUND = (B, 0, 32)
SPECK = 12  # cells
MOST_ON_EDGE = 12  # cells of a cluster on the plate's outer ring; with more it is no figure
SHARES = (0, 9, 20)  # sixteenths of the most vivid step that a deficient eye may still see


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


def _extract(maps: Maps, direction: "Vector", ground: "Mask", faint: bool = False) -> bool:
    """Put the cluster's strength in map A and the new GROUND in B. False if there is none."""
    disc = maps.moments(DISC)
    spread = max(root(dot(direction, times(disc.matrix(), direction))), 8 * UNIT)
    weights = [value * UNIT * 16 * 24 // spread for value in direction]
    centre = dot(weights, [disc.mean(i) for i in range(3)]) >> 8
    maps.mix(A, COLOURS, weights, 100 * UNIT - centre)
    if faint:
        maps.smooth(A, C)
    floor = quantile(maps.histogram(ground, A), 500)
    counts = maps.histogram(DISC, A)
    # The cut lies half way from the ground to a typical cell beyond the cut.
    top = quantile(counts, 985)
    for _ in range(0 if faint else 3):
        cut = (floor + top) // 2
        top = cut + quantile(counts[cut:], 600)
    if top - floor < 8:
        return False
    gain = 288 * UNIT // (top - floor)
    maps.threshold(B, RADIUS, EDGE + 1)
    maps.mix(A, (A, B), (gain, -16 * UNIT), -floor * gain)
    _drop_specks(maps, faint)
    maps.threshold(C, RADIUS, EDGE + 1)
    maps.mix(C, (B, C), (UNIT, UNIT))
    maps.blur(B, C)
    return True


def _drop_specks(maps: Maps, faint: bool) -> None:
    """Keep in map A, and mark in B, only dots that belong to a sizeable group."""
    maps.threshold(C, A, 112)
    maps.blur(B, C)
    maps.regions(B, (B, 128 if faint else 48, 255), 2)
    largest = quantile(maps.histogram((B, 1, 255), B), 999)
    maps.threshold(B, B, max(SPECK >> 2, largest // (4 if faint else 16)))
    maps.blur(C, B)
    maps.threshold(C, C, 16)
    maps.mix(A, (A, C), (UNIT, UNIT), -255 * UNIT)


def _inside_rim(maps: Maps) -> bool:
    counts = maps.histogram(PATTERN, RADIUS)
    return sum(counts) > SPECK and sum(counts[EDGE - 10 :]) <= MOST_ON_EDGE


def _settle(maps: Maps, direction: "Vector", shapes: "Matrix") -> "Cluster | None":
    """Extract a cluster, then again in the direction that best parts it from its ground."""
    ground = RIM
    for _ in range(3):
        if not _extract(maps, direction, ground):
            return None
        cluster = Cluster(maps, shapes, True)
        direction, ground = colour.discriminant(cluster.noise, cluster.step), GROUND
    return cluster


def _away_from_rim(maps: Maps, direction: "Vector") -> "Vector":
    middle, rim = maps.moments(MIDDLE), maps.moments(RIM)
    sign = 1 if dot(direction, [middle.mean(i) - rim.mean(i) for i in range(3)]) >= 0 else -1
    return [sign * value for value in direction]


def split(maps: Maps, fmt: int) -> "Iterator[Cluster]":
    """Each cluster that lies inside the rim. It is in map A until the next is asked for."""
    colour.to_opponents(maps, fmt, RIM)
    noise = maps.moments(RIM).matrix()
    for out, source in zip((A, B, C), COLOURS):
        maps.blur(out, source)
        maps.smooth(out, D, 2)
    shapes = maps.moments((RADIUS, 0, 72), (A, B, C)).matrix()
    step = colour.vivid_step(shapes)
    cells = 0
    for direction in (colour.discriminant(noise, step), colour.clearest(shapes, noise)):
        cluster = _settle(maps, _away_from_rim(maps, direction), shapes)
        if cluster and abs(cluster.cells - cells) > cells >> 4 and _inside_rim(maps):
            cells = cluster.cells
            yield cluster
    # What is left for an eye that sees little or nothing of the most vivid step.
    blind = colour.clearest(shapes, noise, step)
    vivid = _away_from_rim(maps, colour.discriminant(noise, step))
    blind_size, vivid_size = (root(dot(d, times(shapes, d))) for d in (blind, vivid))
    for share in SHARES:
        for sign in (16, -16):
            mixed = [sign * b * vivid_size + share * v * blind_size for b, v in zip(blind, vivid)]
            if _extract(maps, colour.scaled(mixed), RIM, True) and _inside_rim(maps):
                yield Cluster(maps, shapes, False)
