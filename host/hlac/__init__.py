"""Count, measure and recognise objects with higher-order local autocorrelation features.

>>> import hlac, numpy
>>> hlac.features(numpy.full((2, 3), 255, numpy.uint8))[:4].tolist()
[6, 4, 2, 3]
"""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hlac.engine.features import features as features
    from hlac.model import Model as Model
    from hlac.model import load as load
    from hlac.plates import read_plate as plate
    from hlac.training import train as train
    from hlac_spec.errors import HlacError as HlacError

__all__ = ["HlacError", "Model", "features", "load", "plate", "train"]

# Each name is imported on first use, so that `import hlac` and `hlac --help` skip NumPy.
_HOMES = {
    "HlacError": ("hlac_spec.errors", "HlacError"),
    "Model": ("hlac.model", "Model"),
    "features": ("hlac.engine.features", "features"),
    "load": ("hlac.model", "load"),
    "plate": ("hlac.plates", "read_plate"),
    "train": ("hlac.training", "train"),
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'hlac' has no attribute {name!r}")
    module, attribute = _HOMES[name]
    globals()[name] = value = getattr(import_module(module), attribute)
    return value
