"""The active process: attend to each cluster in turn, and look again if no figure shows."""

from hlac_device.plate.clusters import Disc, rim_of
from hlac_device.plate.colour import remove_shading, to_opponents
from hlac_device.plate.maps import B, Maps, quantile
from hlac_spec.plate import RADIUS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from hlac_device.plate.clusters import Cluster
    from hlac_device.plate.result import PlateResult

# Squared radii at which the plate is taken to end: just inside the edge that was found; well
# inside it, in case that took in some table; and at it, for a figure that all but fills the plate.
EDGES = (88, 68, 104)


def dotted_edges(maps: Maps) -> "list[int]":
    """Those of EDGES whose rim has dots, by the texture in map B. None, and this is no plate."""
    middle = quantile(maps.histogram((RADIUS, 0, 48), B), 500)
    return [
        edge for edge in EDGES if 5 * quantile(maps.histogram(rim_of(edge), B), 500) > 2 * middle
    ]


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
