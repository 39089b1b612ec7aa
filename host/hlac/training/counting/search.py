"""Finding planes and weights for a problem, within its budget."""

import numpy as np
from threadpoolctl import threadpool_limits

from hlac.engine.features import FeatureExtractor
from hlac.engine.parallel import map_ahead
from hlac.progress import Progress, silent
from hlac.training.arrays import spread_out
from hlac.training.counting.allowance import INSTRUCTIONS
from hlac.training.counting.candidates import with_own_meters
from hlac.training.counting.empties import empty_trays
from hlac.training.counting.features import FRAME_AREA, FROM_COUNTS, build_pool
from hlac.training.counting.gauge import Gauge
from hlac.training.counting.problem import Problem, Solution
from hlac.training.counting.selection import Choice
from hlac.training.counting.shortlist import candidate_pool
from hlac.training.counting.trials import Trial, best_trial

_SEARCHED_PIXELS, _SEARCHED_FRAMES = 32 << 20, (48, 200)


def search(problem: Problem, progress: Progress = silent) -> Solution:
    """The planes and real weights that best fit `problem`.

    Planes are sought on at most 200 frames; with more, the few that did well there are chosen from
    and fitted again on all. The result is the same with any number of threads.
    """
    with threadpool_limits(1):
        trial = _searched(problem, progress)
        choice, allowed = trial.choice, trial.allowed
        while (solution := _solution(trial, choice)).instructions > trial.allowed:
            estimate = trial.prices.total(choice.planes)[INSTRUCTIONS]
            allowed = 0.99 * min(allowed, estimate * trial.allowed / solution.instructions)
            choice = trial.choose(allowed)
        return solution


def _searched(problem: Problem, progress: Progress) -> Trial:
    first, count = problem.frames[0], len(problem.frames)
    most = int(np.clip(_SEARCHED_PIXELS // (first.width * first.height), *_SEARCHED_FRAMES))
    searched = spread_out(count, most)
    sample = problem.sample(searched)
    typical = sorted(sample.frames, key=lambda f: f.width * f.height)[len(searched) // 2]
    empties = empty_trays(sample)
    trial = best_trial(sample, candidate_pool(sample, empties, progress), typical, progress)
    if count <= most:
        return trial
    pool, unflattered = trial.rows.pool.only(trial.ever_chosen), trial.held_out
    pool = build_pool(pool.planes, pool.meters, problem.frames, empties, most, progress)
    trial = best_trial(problem, pool, typical, progress)
    trial.held_out[searched] = unflattered
    return trial


def _solution(trial: Trial, choice: Choice) -> Solution:
    pool, frames, weights = trial.rows.pool, trial.problem.frames, choice.weights[:, choice.planes]
    planes, meters = with_own_meters([pool.planes[index] for index in choice.planes], pool.meters)
    counter = FeatureExtractor(planes, meters)
    scans = map_ahead(lambda frame: (counter.counts(frame), frame.width, frame.height), frames)
    counts, widths, heights = map(np.array, zip(*scans, strict=True))
    gauge = Gauge(counter, frames, counts, widths, heights)
    return Solution(
        planes=planes,
        meters=meters,
        weights=weights[..., :FRAME_AREA] @ FROM_COUNTS.T,
        area_weights=weights[..., FRAME_AREA].sum(axis=1),
        held_out=trial.held_out,
        counts=counts,
        pixels=widths * heights,
        widest=int(widths.max()),
        instructions=gauge.of_planes(),
        gauge=gauge,
    )
