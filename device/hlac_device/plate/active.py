"""The active process: attend to each cluster in turn, and look again if no figure shows."""

from hlac_device.plate.clusters import Disc, rim_of
from hlac_device.plate.colour import opponent, remove_shading, to_opponents
from hlac_device.plate.maps import UNIT, A, B, C, Maps, quantile
from hlac_spec.plate import RADIUS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from hlac_device.plate.clusters import Cluster
    from hlac_device.plate.result import PlateResult

# Squared radii at which the plate is taken to end: just inside the edge that was found; well
# inside it, in case that took in some table; and at it, for a figure that all but fills the plate.
EDGES = (88, 68, 104)
FINENESS = 46  # least ratio of the variances of fine and of coarser detail, in 1/16


def dotted_edges(maps: Maps) -> "list[int]":
    """Those of EDGES whose rim has dots, by the texture in map B. None, and this is no plate."""
    middle = quantile(maps.histogram((RADIUS, 0, 48), B), 500)
    return [
        edge for edge in EDGES if 5 * quantile(maps.histogram(rim_of(edge), B), 500) > 2 * middle
    ]


def is_dotted(maps: Maps, fmt: int) -> bool:
    """Whether the close-up is made of dots, and is not some other round thing.

    Dots put most of their variation in the finest detail, where other scenes have the least, and
    they put it everywhere, where other scenes have it along a few edges.
    """
    disc = RADIUS, 0, EDGES[1]
    opponent(maps, fmt, 2, A)
    maps.blur(B, A, 2)
    maps.blur(C, B, 6)
    m = maps.moments(disc, (A, B, C)).matrix()
    fine, coarse = m[0][0] + m[1][1] - 2 * m[0][1], m[1][1] + m[2][2] - 2 * m[1][2]
    maps.mix(A, (A, B), (UNIT, -UNIT), 128 * UNIT)
    counts = maps.histogram(disc, A)
    quartiles = quantile(counts, 750) - quantile(counts, 250) + 1
    return 16 * fine >= FINENESS * coarse and quartiles > 3 and 200 * quartiles**2 >= fine


def attend(maps: Maps, fmt: int, edges: "list[int]", result: "PlateResult") -> "Iterator[Cluster]":
    """The clusters to read. The caller adds each to `result` before it asks for the next."""
    to_opponents(maps, fmt, rim_of(edges[0]))
    for shaded in (False, True):
        if shaded:
            remove_shading(maps)
        for edge in edges:
            disc = Disc(maps, edge)
            yield from disc.plain_clusters()
            if edge == edges[0] and not shaded:
                yield from disc.hidden_clusters()
            if result.figure:
                return
            result.look_again()
