"""From every view of the frames to a pool of a few thousand planes."""

from collections.abc import Sequence

import numpy as np

from hlac.frames import Frame
from hlac.progress import Progress
from hlac.training.arrays import Floats, spread_out
from hlac.training.counting.candidates import View, candidate_planes, survey
from hlac.training.counting.features import Pool, build_pool
from hlac.training.counting.joint import Joint
from hlac.training.counting.problem import Problem
from hlac.training.counting.rows import Fold, Rows
from hlac.training.counting.trust import robust_trust
from hlac_spec.errors import HlacError

_SURVEYED, _SCREENED = 32, 48
_RELIT, _SCREENED_RELIT = 36, 10
_MOST_VIEWS = 4
_TIGHT_BUDGET = 6  # instructions a pixel
_NEAR = 40  # a view's score this close to the best, on all the screened frames


def first_gains(problem: Problem, pool: Pool, *, rough: bool = False) -> Floats:
    """How well each plane explains each output alone, shaped (outputs, planes)."""
    trust = robust_trust(problem, pool)
    fold, planes = Fold(Rows(pool, problem.truth, trust, None)), np.arange(len(pool.planes))
    outputs = range(problem.truth.shape[1])
    joints = (Joint(fold, k, problem.precision, not problem.conveyor) for k in outputs)
    return np.array(
        [j.rough_gains(planes).max(0) if rough else j.offers(planes).gain for j in joints]
    )


def _usable(problem: Problem, pool: Pool) -> Pool:
    """Without planes that are too rarely seen to be learned, or that would drift on a conveyor."""
    shown, occupied = pool.features[..., 0] > 0, problem.truth.any(axis=1)
    usable = shown.sum(axis=1) >= min(occupied.sum() / 4, shown.sum(axis=1).max())
    if problem.conveyor:
        usable &= ~pool.empty[..., 0].any(axis=1)
        usable &= shown[:, ~occupied].sum(axis=1) <= (~occupied).sum() / 4
        if not usable.any():
            raise HlacError("nothing tells the objects from the empty belt; light them more evenly")
    return pool.only(np.flatnonzero(usable))


def _family(view: View) -> tuple[object, int]:
    """Brightness and the primaries are much alike."""
    return view.channel.offset and view.channel, view.dark


def candidate_pool(problem: Problem, empties: Sequence[Frame], progress: Progress) -> Pool:
    """Every plane of the best views, and a few of each other."""
    frames, conveyor = problem.frames, problem.conveyor
    views, meters = survey([frames[i] for i in spread_out(len(frames), _SURVEYED)], problem.budget)
    few = [candidate_planes(view, conveyor=conveyor, coarse=True) for view in views]
    sample = problem.sample(spread_out(len(frames), _SCREENED))
    planes = [plane for group in few for plane in group]
    pool = build_pool(
        planes, meters, sample.frames, empties, _SCREENED_RELIT, progress, "Screening"
    )
    gains = first_gains(sample, pool)
    groups = np.split(gains, np.cumsum([len(group) for group in few[:-1]]), axis=1)
    merits = np.array([np.sort(group)[:, -3:].mean(axis=1) for group in groups])

    behind = (merits.max(axis=0) - merits).min(axis=1)
    ranked = np.argsort(behind, kind="stable")
    leaders = [views[k] for k in ranked if behind[k] == 0][: min(_MOST_VIEWS, len(gains))]
    near = [views[k] for k in ranked if 0 < behind[k] < _NEAR * len(sample.frames) / _SCREENED]
    rivals = [view for view in near if _family(view) not in map(_family, leaders)]
    best = dict.fromkeys([*leaders, *near[:1], *rivals[:1]])
    planes = [plane for view in best for plane in candidate_planes(view, conveyor=conveyor)]
    # Skipping pixels costs less than averaging them, and leaves more of the budget for planes.
    planes += [
        plane
        for view in leaders[:1]
        if view.step == 1
        for plane in candidate_planes(view._replace(step=2), conveyor=conveyor)
        if plane.radius
    ]
    if problem.allowed(frames[0]) < _TIGHT_BUDGET:
        sparse = (leaders[0]._replace(step=step) for step in (2, 4, 8))
        planes += [p for v in sparse for p in candidate_planes(v, conveyor=conveyor, coarse=True)]
    planes += [plane for k in ranked[:_MOST_VIEWS] for plane in few[k]]
    planes = list(dict.fromkeys(planes))
    return _usable(problem, build_pool(planes, meters, frames, empties, _RELIT, progress))
