"""Running one frame on several targets, and finding where their reports part."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

from hlac.frames import Frame
from hlac.model import AnyModel
from hlac.targets import open_target

REFERENCE = "spec"


def difference(expected: Any, found: Any, place: str = "") -> str | None:
    """The first place at which two reports differ, in words; None if they are identical."""
    keys: Sequence[Any] = ()
    if isinstance(expected, dict) and isinstance(found, dict) and expected.keys() == found.keys():
        keys = sorted(expected, key=lambda key: (key != "features", key != "raw"))  # causes first
    elif isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        keys = range(len(expected))
    for key in keys:
        if expected[key] != found[key]:
            return difference(expected[key], found[key], f"{place}[{key}]" if place else key)
    return None if expected == found else f"{place or 'the report'} is {found}, not {expected}"


@contextmanager
def comparing(
    model: AnyModel, names: Sequence[str]
) -> Iterator[Callable[[Frame], dict[str, str | None]]]:
    """Gives a function from a frame to each named target's difference from `REFERENCE`."""
    with ExitStack() as stack:
        targets = [stack.enter_context(open_target(name)) for name in (REFERENCE, *names)]
        # Emulators, interpreters and boards all work outside Python's lock.
        pool = stack.enter_context(ThreadPoolExecutor(len(targets)))

        def compare(frame: Frame) -> dict[str, str | None]:
            expected, *reports = pool.map(lambda target: target.run(model, frame), targets)
            return {n: difference(expected, r) for n, r in zip(names, reports, strict=True)}

        yield compare
