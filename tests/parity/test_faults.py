"""The parity check is worth something only if it fails on a kernel that is slightly wrong."""

from contextlib import closing
from functools import partial

import numpy as np
import pytest
from unicorn import UcError

from hlac.engine.cores import CODE, Core
from hlac.targets import CORES
from hlac_spec.errors import HlacError
from support.parity import Kernel, Viper, fine_cases, small_cases, viper_source

# Text of the linked viper kernel, a constant in it, and the bit to flip in that.
VIPER_FAULTS = {
    "rgb565": ("* 65 >> 4", 65, 0),
    "halving": ("out[3] = 2 +", 2, 0),
    "local mean": ("+ 32768 >> 8", 32768, 7),
    "packing": ("* 2113665 >> 24", 2113665, 7),
    "erosion": ("| -2) &", 2, 0),
    "tally": ("& 511) +", 511, 8),
    "bit count": ("& 252645135)", 252645135, 3),
    "otsu": ("value + 1 >> 1", 1, 0),
    "level": (", 2048", 2048, 11),
    "weights": ("digit & 511) * weight", 511, 8),
    "logarithm": ("in range(10)", 10, 0),
}


@pytest.mark.parametrize("name", VIPER_FAULTS)
def test_a_one_bit_fault_in_the_viper_kernel_is_caught(name):
    text, constant, bit = VIPER_FAULTS[name]
    assert text in viper_source()
    faulty = viper_source().replace(
        text, text.replace(str(constant), str(constant ^ 1 << bit), 1), 1
    )
    with closing(Viper({"hlac_device/kernel": faulty})) as kernel, pytest.raises(AssertionError):
        kernel.check(fine_cases() + small_cases())


def outcome(core, code):
    faulty = Core(core, code=code)
    faulty.machine.emu_start = partial(faulty.machine.emu_start, timeout=200_000)
    try:
        Kernel(faulty).check(small_cases())
    except AssertionError:
        return "wrong answer"
    except (UcError, HlacError, IndexError):
        return "crash"
    return "no effect"


@pytest.mark.parametrize("core", CORES)
def test_one_bit_faults_in_the_machine_code_are_caught(core):
    """Bits are drawn from code that runs. A few change nothing, such as an unread flag's."""
    sound = Core(core)
    sound.start_counting()
    Kernel(sound).check(small_cases())
    running = sorted(
        {at - CODE for start, size in sound.blocks for at in range(start, start + size)}
    )
    rng, outcomes = np.random.default_rng(17), []
    for at in rng.choice(running, 16):
        code = bytearray(sound.code)
        code[at] ^= 1 << rng.integers(8)
        outcomes.append(outcome(core, bytes(code)))
    assert outcomes.count("no effect") <= 6, outcomes
    assert outcomes.count("wrong answer") >= 2, outcomes
