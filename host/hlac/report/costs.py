"""The memory and the instructions that a model takes on each board."""

from typing import Any

from hlac.deploy.boards import Board, all_boards
from hlac.deploy.fitting import camera_settings
from hlac.frames import Frame
from hlac.model import Model
from hlac.progress import Progress
from hlac.report.description import estimated_frame_rate, footprint
from hlac.targets import CORES, open_target
from hlac_spec.errors import HlacError


def _instructions(model: Model, frame: Frame, core: str) -> int:
    with open_target(core) as target:
        return int(target.run(model, frame, count_instructions=True)["instructions"])


def _misfit(model: Model, board: Board) -> bool:
    try:
        camera_settings(model, board)
    except HlacError:
        return True
    return False


def board_costs(model: Model, frame: Frame, progress: Progress) -> list[dict[str, Any]]:
    """A row for each board whose clock is known. Viper's instructions are not counted."""
    counts = {core: _instructions(model, frame, core) for core in progress(CORES, "Emulating")}
    rows = []
    for board in all_boards():
        if board.clock_mhz:
            count = counts.get(board.kernel)
            rate = count and estimated_frame_rate(count, board.clock_mhz)
            sizes = footprint(model, board.kernel, board.arch)
            cost = {"instructions": count, "rate": rate, "misfit": _misfit(model, board)}
            rows.append({"board": board, **sizes, **cost})
    return rows
