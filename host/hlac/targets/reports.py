"""Reports that MicroPython made, as the host's Python would have made them."""

from math import isclose
from typing import Any

from hlac.engine.host import program_of
from hlac_device.result import named_outputs
from hlac_spec.model import MEASURE, ModelFile


def in_host_terms(report: dict[str, Any], model: bytes) -> dict[str, Any]:
    """Undo what a board's Python does to a right answer: shuffled keys, and 32-bit floats."""
    if program_of(model) == "counter" and "outputs" in report:
        checked, found = ModelFile(model), report["outputs"]
        report["outputs"] = {
            name: exact
            if checked.task == MEASURE and isclose(found[name], exact, rel_tol=1e-5)
            else found[name]
            for name, exact in named_outputs(checked, report["raw"]).items()
        }
    return report
