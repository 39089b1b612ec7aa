"""Viper's built-in types, for the type checker. Nothing imports this module at run time."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

#: Locals of one function that bear the same annotation share one register, so they must never
#: be needed at the same time. See `hlac.deploy.viper`.
R1 = int
R2 = int
uint = int

if TYPE_CHECKING:
    _Result = TypeVar("_Result")

    class micropython:
        @staticmethod
        def viper(function: Callable[..., _Result]) -> Callable[..., _Result]:
            """Unlike the stubs' own, this lets a buffer be passed for a pointer."""

    class ptr8:
        """A buffer or an address, indexed by bytes with no check."""

        def __init__(self, target: Any) -> None: ...
        def __getitem__(self, index: int) -> int: ...
        def __setitem__(self, index: int, value: int) -> None: ...
        def __int__(self) -> int: ...

    class ptr16(ptr8): ...

    class ptr32(ptr8): ...
