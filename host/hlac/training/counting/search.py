"""Finding planes and weights, and the error to expect of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from hlac import cost
from hlac.counts import Counter
from hlac.data.images import map_ahead
from hlac.frames import Frame
from hlac.progress import Progress, silent
from hlac.training.counting.allowance import INSTRUCTIONS, Prices
from hlac.training.counting.candidates import with_own_meters
from hlac.training.counting.evidence import K
from hlac.training.counting.features import (
    FRAME_AREA,
    FROM_COUNTS,
    Indices,
    Pool,
    build_pool,
    spread_out,
)
from hlac.training.counting.joint import Joint
from hlac.training.counting.problem import Problem, Solution
from hlac.training.counting.rows import Fold, Rows
from hlac.training.counting.selection import select
from hlac.training.counting.shortlist import candidate_pool, empties_for, first_gains
from hlac.training.counting.windows import build_windows
from hlac.training.ridge import Floats
from hlac_spec import model
from hlac_spec.design import Design, Output, encode

_FOLDS = 5
_SEARCHED_PIXELS, _SEARCHED_FRAMES = 32 << 20, (48, 200)
_GUARD_INSTRUCTIONS = 0.7
# State bytes at a width of 320, meters and planes. One output keeps to 8 KB of state and a 1 KB file.
_ROOM_FOR_ONE, _ROOM_FOR_SEVERAL = (7400, 2, 8), (7400, 3, 12)
_NOTHING = np.zeros(0, np.int64)


class _Trial(NamedTuple):
    """One way of training, with its weights on all the frames and its cross-validation."""

    rows: Rows
    prices: Prices
    weights: Floats
    held_out: Floats
    ever_chosen: Indices


def _weights(
    problem: Problem, rows: Rows, prices: Prices, instructions: float, left_out: Indices
) -> Floats:
    fold, outputs = Fold(rows, left_out), problem.truth.shape[1]
    area_term = not (problem.conveyor or rows.has_windows)
    joints = [Joint(fold, output, problem.precision, area_term) for output in range(outputs)]
    room = _ROOM_FOR_ONE if outputs == 1 else _ROOM_FOR_SEVERAL
    return select(joints, prices, np.array([instructions, *room]))


def _allowed(problem: Problem) -> float:
    return problem.budget - (
        0 if problem.conveyor else min(_GUARD_INSTRUCTIONS, problem.budget / 3)
    )


def _trial(problem: Problem, rows: Rows, typical: Frame, progress: Progress) -> _Trial:
    """The whole choice of planes is made again for each fold, so that it cannot flatter itself."""
    prices, pool = Prices(rows.pool, typical), rows.pool
    order = np.argsort(problem.truth.sum(axis=1), kind="stable")
    folds = [order[k::_FOLDS] for k in range(min(_FOLDS, len(order)))]
    runs = map_ahead(
        lambda left_out: _weights(problem, rows, prices, _allowed(problem), left_out),
        [_NOTHING, *folds],
    )
    weights = list(progress(runs, "Choosing planes", 1 + len(folds)))
    held_out = np.zeros_like(problem.truth)
    for left_out, fitted in zip(folds, weights[1:], strict=True):
        held_out[left_out] = np.einsum("pnf,opf->no", pool.features[:, left_out], fitted)
    return _Trial(rows, prices, weights[0], held_out, _used(np.concatenate(weights)))


def _used(weights: Floats) -> Indices:
    return np.flatnonzero(weights.any(axis=(0, 2))) if weights.any() else np.zeros(1, np.int64)


def _for_windows(problem: Problem, pool: Pool) -> Pool:
    """Windows take time and memory, so they get the likeliest planes and a spread of the rest."""
    ranked = np.argsort(-first_gains(problem, pool), axis=1, kind="stable").T.ravel()
    likeliest = np.array(list(dict.fromkeys(ranked.tolist()))[: int(K["pool"] * K["top"])])
    rest = np.random.default_rng(0).permutation(np.setdiff1d(ranked, likeliest))
    return pool.only(np.sort(np.append(likeliest, rest)[: K["pool"]]))


def _best_trial(problem: Problem, pool: Pool, typical: Frame, progress: Progress) -> _Trial:
    trial = _trial(problem, Rows(pool, problem.truth, problem.trust, None), typical, progress)
    if not problem.dots:
        return trial
    pool = _for_windows(problem, pool)
    windows = build_windows(pool, problem.frames, problem.dots, problem.truth.shape[1], progress)
    dotted = _trial(problem, Rows(pool, problem.truth, problem.trust, windows), typical, progress)
    errors = [np.abs(t.held_out - problem.truth).mean() for t in (trial, dotted)]
    return dotted if errors[1] <= K["favour"] * errors[0] else trial


def _solution(problem: Problem, trial: _Trial, weights: Floats) -> Solution:
    used, pool = _used(weights), trial.rows.pool
    planes, meters = with_own_meters([pool.planes[index] for index in used], pool.meters)
    counter, pixels = Counter(planes, meters), pool.features[0, :, FRAME_AREA].astype(np.int64)
    scans, widths = zip(
        *map_ahead(lambda f: (counter.counts(f), f.width), problem.frames), strict=True
    )
    counts = np.array(scans)
    estimates = np.array(
        [sum(map(lambda p, x: cost.counting_cost(p, x, 640, 480), planes, c)) for c in counts]
    )
    middle = int(np.argsort(estimates / pixels)[len(counts) // 2])
    frame = problem.frames[middle]
    size = frame.format, frame.width, frame.height
    mean = (counts / pixels[:, None, None]).mean(axis=0) * pixels[middle]
    blank = Output([[0] * 25] * len(planes), [0] * len(planes), 0)
    design = Design(model.COUNT, ["n"], planes, [blank], frame.width, 0, frame.format, 0, meters)
    correction = cost.measure(encode(design), [frame]) / cost.estimate(
        planes, meters, *size, counts[middle]
    )
    instructions = correction * cost.estimate(planes, meters, *size, mean)
    masks, areas = weights[:, used, :FRAME_AREA] @ FROM_COUNTS.T, weights[..., FRAME_AREA].sum(1)
    return Solution(
        planes, meters, masks, areas, trial.held_out, counts, pixels, max(widths), instructions
    )


def search(problem: Problem, progress: Progress = silent) -> Solution:
    """The planes and real weights that best fit `problem`, within its budget.

    The result is the same with any number of threads. Planes are sought on at most 200 frames;
    with more, the few that did well there are chosen from and fitted again on all.
    """
    with threadpool_limits(1):
        first, count = problem.frames[0], len(problem.frames)
        most = np.clip(_SEARCHED_PIXELS // (first.width * first.height), *_SEARCHED_FRAMES)
        searched = spread_out(count, most)
        sample = problem.sample(searched)
        typical = sorted(sample.frames, key=lambda f: f.width * f.height)[len(searched) // 2]
        empties = empties_for(sample)
        trial = _best_trial(sample, candidate_pool(sample, empties, progress), typical, progress)
        if count > most:
            pool, honest = trial.rows.pool.only(trial.ever_chosen), trial.held_out
            pool = build_pool(pool.planes, pool.meters, problem.frames, empties, most, progress)
            trial = _best_trial(problem, pool, typical, progress)
            trial.held_out[searched] = honest
        else:
            problem = sample

        weights, allowed = trial.weights, _allowed(problem)
        while (solution := _solution(problem, trial, weights)).instructions > _allowed(problem):
            estimate = trial.prices.total(_used(weights).tolist())[INSTRUCTIONS]
            allowed = 0.99 * min(allowed, estimate * _allowed(problem) / solution.instructions)
            weights = _weights(problem, trial.rows, trial.prices, allowed, _NOTHING)
        return solution
