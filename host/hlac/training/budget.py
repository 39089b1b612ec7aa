"""What a model may cost, and what it does cost, in Cortex-M4 instructions a pixel."""

from dataclasses import replace

import numpy as np

from hlac.engine import cost
from hlac.engine.features import FeatureExtractor
from hlac.engine.parallel import map_ahead
from hlac.frames import Frame
from hlac.training import tuning
from hlac.training.arrays import spread_out
from hlac.training.examples import Examples
from hlac_spec import formats
from hlac_spec.design import Design, encode


def default_budget(examples: Examples) -> float:
    """Fixed costs dominate a small frame, so it may cost as much as a larger one."""
    a_frame = tuning.DEFAULT_INSTRUCTIONS_A_FRAME / float(examples.pixels.mean())
    return max(tuning.DEFAULT_INSTRUCTIONS_A_PIXEL, a_frame)


def guards_cost(pixel_format: int, pixels: float) -> float:
    """What a search leaves for the guards and their meters, which are added after it."""
    if formats.has_colour(pixel_format):
        return tuning.GUARDS_COST_A_COLOUR_PIXEL + tuning.GUARDS_COST_A_FRAME / pixels
    return tuning.GUARDS_COST_A_GREY_PIXEL + tuning.GUARDS_COST_A_FRAME / pixels


def measured_cost(design: Design, examples: Examples) -> float:
    """A finished model's instructions over the examples' pixels, on the emulated core.

    That is slow, so only a few typical frames run there. The estimates that pick them also say how
    far they are from the mean of all.
    """
    extractor = FeatureExtractor(design.planes, design.meters)

    def estimate(frame: Frame) -> float:
        counts = extractor.counts(frame).tolist()
        a_pixel = cost.estimate(
            design.planes, design.meters, frame.format, frame.width, frame.height, counts
        )
        return a_pixel * frame.width * frame.height

    sample = spread_out(len(examples.frames), tuning.ESTIMATED_FRAMES)
    frames = (examples.frames[index] for index in sample.tolist())
    estimates = np.array(list(map_ahead(estimate, frames)))
    fitting = tuning.EMULATED_INSTRUCTIONS // estimates.mean()
    emulated = int(np.clip(fitting, 1, tuning.MOST_EMULATED_FRAMES))
    typical = np.argsort(np.abs(estimates - estimates.mean()), kind="stable")[:emulated]

    if design.roi:  # the frames are cut to it already
        design = replace(design, roi=(0, 0, *design.roi[2:]))
    model = encode(design)
    instructions = 0.0
    for index in sample[typical].tolist():
        frame = examples.frames[index]
        instructions += cost.measure(model, [frame]) * frame.width * frame.height
    correction = instructions / estimates[typical].sum()
    return float(correction * estimates.sum() / examples.pixels[sample].sum())
