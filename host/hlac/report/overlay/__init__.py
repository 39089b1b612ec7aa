"""Pictures of where a model's answer came from."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import Any

from PIL import Image

from hlac.frames import Frame
from hlac.report.overlay.drawing import captioned, painted, side_by_side
from hlac.report.overlay.shares import Seen
from hlac.wording import number, printable
from hlac_spec.design import Design
from hlac_spec.model import CLASSIFY, COUNT

_MOST_PANELS = 12


def draw_overlay(
    design: Design, frame: Frame, report: Mapping[str, Any], outputs: Sequence[int] | None = None
) -> Image.Image:
    """A panel for each of `outputs`; by default the largest twelve. A classifier has one."""
    seen, flag = Seen(design, frame), " - UNFAMILIAR" * report["unfamiliar"]
    if design.task == CLASSIFY:
        evidence, rival = seen.evidence(report["raw"])
        winner, second = printable(report["label"]), printable(design.names[rival])
        picture = painted(frame, design.roi, evidence, None)
        return captioned(picture, winner + flag, f"toward {winner}", f"toward {second}")
    values = [report["outputs"][name] for name in design.names]
    if outputs is None:
        outputs = sorted(sorted(range(len(values)), key=lambda k: -abs(values[k]))[:_MOST_PANELS])
    panels = []
    for index in outputs:
        shares = seen.shares(index, pooled=True)
        title = f"{printable(design.names[index])}: {number(values[index])}"
        if design.task == COUNT:
            title += f"  (the shares sum to {shares.sum():.2f})"
            picture = painted(frame, design.roi, shares, 1, least=20 / shares.size)
        else:
            picture = painted(frame, design.roi, shares, abs(shares).sum() / 25)
        panels.append(captioned(picture, title + flag, "adds", "takes away"))
    return side_by_side(panels)


def encoded(picture: Image.Image, kind: str) -> bytes:
    """The bytes of a PNG or JPEG file."""
    file = BytesIO()
    picture.save(file, kind, quality=85, compress_level=3)
    return file.getvalue()
