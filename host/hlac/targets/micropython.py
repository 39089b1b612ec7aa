"""The real MicroPython interpreter, running the bundle that a board would get."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from hlac.export.bundle import runtime_files
from hlac.frames import Frame
from hlac.targets.host import program_of
from hlac.targets.interpreter import ARCH, find_micropython
from hlac.targets.reports import in_host_terms
from hlac_spec.errors import HlacError

SERVER = "hlac_device.piped"
_SPARE_HEAP = 1 << 22


class MicroPython:
    """An interpreter with a heap of `heap` bytes that can import `files`, which hold `SERVER`."""

    def __init__(self, files: Mapping[str, bytes], heap: int = _SPARE_HEAP) -> None:
        program = find_micropython()
        self.heap = heap
        self._folder = tempfile.TemporaryDirectory(prefix="hlac-")
        for name, contents in files.items():
            path = Path(self._folder.name, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)
        self._process = subprocess.Popen(
            [program, "-X", f"heapsize={heap}", "-c", f"import {SERVER}; {SERVER}.serve()"],
            cwd=self._folder.name,
            env={**os.environ, "MICROPYPATH": self._folder.name, "MICROPYINSPECT": ""},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def call(self, module: str, function: str, buffers: Sequence[bytes], *arguments: Any) -> Any:
        """`function(*buffers, *arguments)`. The arguments and the result are JSON values."""
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        header = json.dumps([module, function, list(map(len, buffers)), arguments])
        with suppress(BrokenPipeError):
            requests.writelines([header.encode() + b"\n", *buffers])
            requests.flush()
        line = answers.readline()
        if not line.startswith(b"["):
            with suppress(BrokenPipeError):
                requests.close()
            last_words = (line + answers.read()).decode(errors="replace").strip().splitlines()
            cause = last_words[-1] if last_words else f"status {self._process.wait()}"
            raise HlacError(f"MicroPython stopped with {cause}")
        refusal, value = json.loads(line)
        if refusal is not None:
            raise HlacError(refusal)
        return value

    def close(self) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()
        self._folder.cleanup()


class MicroPythonTarget:
    """Runs the viper kernel. One process reads frame after frame, while its heap is enough."""

    def __init__(self) -> None:
        self._interpreters: dict[str, MicroPython] = {}

    def run(self, model: bytes, frame: Frame, count_instructions: bool = False) -> dict[str, Any]:
        program = program_of(model)
        heap = _SPARE_HEAP + 4 * (frame.rows.nbytes + len(model)) + 4096 * frame.width
        if program in self._interpreters and self._interpreters[program].heap < heap:
            self._interpreters.pop(program).close()
        if program not in self._interpreters:
            files = runtime_files(model, ARCH, "viper", [SERVER])
            self._interpreters[program] = MicroPython(files, 2 * heap)
        shape = frame.width, frame.height, frame.format, frame.stride
        buffers = model, frame.rows.tobytes()
        report = self._interpreters[program].call(SERVER, "read_frame", buffers, *shape)
        return in_host_terms(report, model)

    def close(self) -> None:
        while self._interpreters:
            self._interpreters.popitem()[1].close()
