"""The head of counters and measurers, which differ only in how the runtime rounds."""

from hlac_device.layout import Header
from hlac_device.viper.weights import accumulate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array


def decide_sum(state: "array[int]", model: bytes) -> None:
    accumulate(state, model, state[Header.COUNTS] >> 2)
