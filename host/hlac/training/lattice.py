"""Finding whole numbers whose combination of some columns is close to a given one."""

import numpy as np

from hlac.training.arrays import Floats

_LOVASZ = 0.75


def reduce_basis(basis: Floats) -> Floats:
    """An invertible matrix of whole numbers that makes `basis @ matrix` nearly orthogonal.

    This is the method of Lenstra, Lenstra and Lovász, on the triangle of a QR decomposition.
    """
    size = basis.shape[1]
    # Each row holds one column of the triangle, then the combination that makes it.
    rows = np.hstack([np.linalg.qr(basis).R.T, np.eye(size)])
    k = 1
    while k < size:
        for j in reversed(range(k)):
            times = round(rows.item(k, j) / rows.item(j, j))
            if times:
                rows[k] -= times * rows[j]
        along, across = rows[k, k - 1 : k + 1]
        length = np.hypot(along, across)
        if length**2 < _LOVASZ * rows[k - 1, k - 1] ** 2:
            # Swap the two, and rotate so that they are a triangle again.
            rows[[k - 1, k]] = rows[[k, k - 1]]
            rows[:, k - 1 : k + 1] @= np.array([[along, -across], [across, along]]) / length
            k = max(k - 1, 1)
        else:
            k += 1
    return rows[:, size:].T


def nearest(basis: Floats, point: Floats) -> Floats:
    """Whole numbers `z` for which `basis @ z` is near `basis @ point` (Babai's nearest plane).

    They are rounded from last to first, and those not yet rounded absorb each error.
    """
    triangle = np.linalg.qr(basis).R
    errors = np.zeros_like(point)
    for k in reversed(range(len(point))):
        errors[k] = np.rint(point[k] - triangle[k] @ errors / triangle[k, k]) - point[k]
    return np.asarray(np.rint(point + errors))
