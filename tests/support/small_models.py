"""Models made by hand, whose answers on drawn squares are known without running anything."""

import numpy as np

from euler import EULER_WEIGHTS
from hlac_spec import model
from hlac_spec.design import Design, Layer, Locator, Output, encode
from hlac_spec.planes import plain_plane

SIZE = 64, 48


def squares(count, size=SIZE):
    """`count` separate bright squares, up to 20, on a dark ground."""
    image = np.full(size[::-1], 30, np.uint8)
    for index in range(count):
        top, left = 3 + 11 * (index // 5), 3 + 12 * (index % 5)
        image[top : top + 6, left : left + 6] = 220
    return image


def square_centres(count):
    """The (x, y) of each of `squares(count)`, in raster order."""
    return [(6 + 12 * (index % 5), 6 + 11 * (index // 5)) for index in range(count)]


def square_locator(name="squares", **changes):
    """Finds each of `squares` within a pixel of its centre: a peak of the bright area in a cell."""
    gate = Layer(1, [[1, 0, 0]], [0], [0])
    area_and_a_half = Layer(1, [[3, 0, 0]], [0], [1])
    locator = Locator(4, (), gate, [area_and_a_half])
    return square_counter(name, **{"outputs": (), "locator": locator} | changes)


def square_counter(name="squares", times=1, **changes):
    """Gives `times` the number of objects without holes."""
    fields = {
        "task": model.COUNT,
        "names": [name],
        "planes": [plain_plane()],
        "outputs": [Output([[times * weight for weight in EULER_WEIGHTS]], [0], 0)],
        "max_width": SIZE[0],
        "height": SIZE[1],
    }
    return encode(Design(**fields | changes))
