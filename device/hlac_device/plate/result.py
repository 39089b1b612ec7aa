"""What the reader made of one frame, and the rule that decides on a figure."""

from hlac_device.plate.colour import describe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hlac_device.plate.clusters import Cluster
    from hlac_device.plate.matching import Reading
    from hlac_device.plate.sampling import Window

LEAST_SCORE = 1500
LEAST_MARGIN = 16
LEAST_SUM = 1630  # a poor match must also be a clear winner
FURTHEST_OFF_CENTRE = 7  # cells; further, and it may be one digit of two
LEAST_CONTRAST = 6
LEAST_SALIENCE = 70
SECOND_LOOK = 50  # added to LEAST_SUM: every further look is another chance to be wrong


class PlateResult:
    """`figure` is what normal colour vision reads, or None. `plate` is where the plate lies."""

    def __init__(self, plate: "Window | None") -> None:
        self.plate = plate
        self.figure: str | None = None
        self.interpretations: list[dict[str, Any]] = []
        self._salience = 0
        self._least_sum = LEAST_SUM

    def look_again(self) -> None:
        """The clusters that follow come from another view, and compete only among themselves."""
        self._least_sum = LEAST_SUM + SECOND_LOOK
        self._salience = 0

    def add(self, cluster: "Cluster", reading: "Reading") -> None:
        """Record a cluster. The most salient decides the figure, even if it is illegible."""
        legible = reading.score >= LEAST_SCORE and reading.margin >= LEAST_MARGIN
        legible = legible and reading.score + reading.margin >= self._least_sum
        seen = cluster.contrast >= LEAST_CONTRAST and cluster.salience >= LEAST_SALIENCE
        if cluster.may_be_figure and seen and cluster.salience > self._salience:
            self._salience = cluster.salience
            centred = abs(reading.off_centre) >> 9 <= FURTHEST_OFF_CENTRE
            self.figure = reading.text if legible and centred else None
        self.interpretations.append(
            {
                "cluster": describe(cluster.step),
                "reading": reading.text,
                "score": reading.score,
                "margin": reading.margin,
                "salience": cluster.salience,
                "legible": legible,
            }
        )

    def report(self, full: bool = False) -> "dict[str, Any]":
        """The result as JSON values, all exact. A `full` report is no different."""
        plate = list(self.plate) if self.plate else None
        return {"figure": self.figure, "interpretations": self.interpretations, "plate": plate}

    def __repr__(self) -> str:
        return "PlateResult(%r)" % self.report()
