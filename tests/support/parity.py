"""Cases with the oracle's answers, and every kernel that must give the same."""

import platform
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from hlac import native
from hlac.export.bundle import compile_module, runtime_files, runtime_sources
from hlac.targets import CORES
from hlac.targets.cores import Core
from hlac.targets.interpreter import ARCH
from hlac.targets.micropython import SERVER, MicroPython
from hlac.targets.reports import in_host_terms
from hlac.targets.spec import SpecTarget
from hlac_spec.design import encode
from support import player
from support.random_models import between, pick, random_design, random_frame
from support.small_models import square_counter

KERNELS = *native.BUILDS, *CORES, "micropython"
_MODULES = SERVER, "hlac_device.conveyor"


class Case(NamedTuple):
    model: bytes
    pixels: bytes
    shape: tuple[int, int, int, int]  # width, height, format, stride
    calls: list
    expected: list


def oracle(model, frame):
    return SpecTarget().run(model, frame)


def laid_out(frame, offset=0, padding=0):
    """The frame's bytes among noise, ending with its last pixel; and its shape."""
    noise = np.random.default_rng(offset + padding).integers
    rows = np.hstack([frame.rows, noise(0, 256, (frame.height, padding), np.uint8)]).tobytes()
    pixels = noise(0, 256, offset, np.uint8).tobytes() + rows[: len(rows) - padding]
    return pixels, (frame.width, frame.height, frame.format, frame.stride + padding)


def read_case(design, frame, offset=0, padding=0):
    model, calls = encode(design), [("read", frame.height, offset)]
    return Case(model, *laid_out(frame, offset, padding), calls, [oracle(model, frame)])


def random_case(rng, fmt, width, height, **changes):
    design = random_design(rng, fmt, **changes)
    frame = random_frame(rng, fmt, width, height)
    return read_case(design, frame, between(rng, 0, 7), pick(rng, (0, 0, 1, 2, 3, 8)))


@cache
def small_cases():
    """A broad set that is quick enough for checks which slow a kernel a hundredfold."""
    rng = np.random.default_rng(2)
    sizes = (1, 1), (3, 2), (8, 9), (31, 5), (32, 8), (33, 6), (40, 17), (70, 4)
    return [random_case(rng, fmt, *size) for fmt in (0, 0, 1, 2, 3, 4, 5) for size in sizes]


class Kernel:
    """`player` on CPython, with the kernel `run`."""

    def __init__(self, run):
        self._run = run

    def call(self, function, buffers, *arguments):
        return getattr(player, function)(*buffers, *arguments, self._run)

    def play(self, case):
        answers = self.call("play", case[:2], case.shape, case.calls)
        return [in_host_terms(a, case.model) if isinstance(a, dict) else a for a in answers]

    def check(self, cases):
        assert cases
        for index, case in enumerate(cases):
            assert self.play(case) == case.expected, f"case {index}, shape {case.shape}"

    def close(self):
        pass


def viper_source():
    return runtime_sources(square_counter(), ARCH, "viper")["hlac_device/kernel"]


class Viper(Kernel):
    """`player` on real MicroPython, with the exported bundle but for any `replaced` sources."""

    def __init__(self, replaced=None, heap=1 << 24):
        if platform.machine() != "x86_64":
            pytest.skip("MicroPython runs viper code only on x86-64 Linux and macOS")
        files = runtime_files(square_counter(), ARCH, "viper", _MODULES)
        for path, source in {
            "player": Path(player.__file__).read_text(),
            **(replaced or {}),
        }.items():
            files[path + ".mpy"] = compile_module(source, path, ARCH)
        self._interpreter = MicroPython(files, heap)

    def call(self, function, buffers, *arguments):
        return self._interpreter.call("player", function, buffers, *arguments)

    def close(self):
        self._interpreter.close()


def open_kernel(name):
    if name == "micropython":
        return Viper()
    return Kernel(Core(name) if name in CORES else native.kernel(name))
