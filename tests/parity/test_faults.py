"""The parity check is worth something only if it fails on a kernel that is slightly wrong."""

import ast
from contextlib import closing
from functools import partial
from threading import Timer

import numpy as np
import pytest
from unicorn import UcError

from hlac.engine.cores import CODE, Core
from hlac.targets import CORES
from hlac_spec.errors import HlacError
from support.parity import Kernel, Viper, fine_cases, small_cases, viper_source
from support.tiles import check_tiles
from support.watched_core import with_code


def viper_outcome(source):
    with closing(Viper({"hlac_device/kernel": source})) as faulty:
        watchdog = Timer(20, faulty.close)  # a fault may make a loop endless
        watchdog.start()
        try:
            faulty.check(small_cases() + fine_cases())
            check_tiles(faulty, 30)
        except AssertionError:
            return "wrong answer"
        except HlacError:
            return "crash"
        finally:
            watchdog.cancel()
    return "no effect"


def test_one_bit_faults_in_the_viper_kernel_are_caught():
    """Bits are drawn from the constants of its arithmetic. A few change nothing."""
    tree = ast.parse(viper_source())
    operations = [node for node in ast.walk(tree) if isinstance(node, ast.BinOp)]
    constants = [node.right for node in operations if isinstance(node.right, ast.Constant)]
    constants = [node for node in constants if isinstance(node.value, int)]
    assert viper_outcome(ast.unparse(tree)) == "no effect"
    outcomes = []
    for constant in np.random.default_rng(17).choice(constants, 16, replace=False):
        constant.value ^= 1
        outcomes.append(viper_outcome(ast.unparse(tree)))
        constant.value ^= 1
    assert outcomes.count("no effect") <= 4, outcomes
    assert outcomes.count("wrong answer") >= 8, outcomes


def outcome(core, code):
    faulty = with_code(core, code)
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
