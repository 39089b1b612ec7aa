"""The plate reader's kernel in viper. A bundle with machine code replaces this module."""

from hlac_device.plate.viper import areas, pixels, scoring

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hlac_device.layout import Buffer

# In the order of their numbers in `hlac_spec.plate`.
_OPERATIONS = (
    pixels.sample,
    pixels.mix,
    pixels.blur,
    areas.regions,
    areas.moments,
    areas.histogram,
    scoring.match,
)


def run(state: "Buffer", operation: int, data: "Buffer", rows: int) -> int:
    _OPERATIONS[operation](state, data, rows)
    return 0
