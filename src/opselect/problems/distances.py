"""The coordinates or the matrix of a TSPLIB file, checked. The TSP and routing readers share it."""

import math

import numpy as np
from numpy.typing import NDArray

from opselect.problems.tsplib import Document

LARGEST_NUMBER = 1e10  # keeps the length of any tour exact in a float
EARTH_RADIUS = 6378.388  # km, as TSPLIB has it
SECTIONS = {"NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION"}
# Whether the numbers fill the upper triangle row by row, and whether they include the diagonal.
TRIANGLES = {
    "UPPER_ROW": (True, False),
    "LOWER_COL": (True, False),
    "UPPER_DIAG_ROW": (True, True),
    "LOWER_DIAG_COL": (True, True),
    "LOWER_ROW": (False, False),
    "UPPER_COL": (False, False),
    "LOWER_DIAG_ROW": (False, True),
    "UPPER_DIAG_COL": (False, True),
}


def read_distances(document: Document, metric: str) -> NDArray[np.float64]:
    """The symmetric matrix if `metric` is EXPLICIT, else a row of coordinates for each node.

    For GEO these are three, on the unit sphere.
    """
    if metric == "EXPLICIT":
        return _matrix(document)
    points = document.nodes("NODE_COORD_SECTION", 3 if metric == "EUC_3D" else 2)
    if np.abs(points).max() > LARGEST_NUMBER:
        raise ValueError(f"a coordinate is beyond ±{LARGEST_NUMBER:g}: use a larger unit")
    if metric == "GEO":
        points = _on_sphere(points)
    _check_rounding(points, metric)
    return points


def _on_sphere(points: NDArray[np.float64]) -> NDArray[np.float64]:
    # Degrees.minutes, with TSPLIB's own value of π.
    degrees = np.trunc(points)
    latitude, longitude = (3.141592 * (degrees + 5 * (points - degrees) / 3) / 180).T
    ring = np.cos(latitude)
    return np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])


def _check_rounding(points: NDArray[np.float64], metric: str) -> None:
    """Refuse points so close that the format's whole-number distances cannot tell them apart.

    A short tour mostly joins neighbours, so the distance from a place to the nearest other is what
    must survive. It is measured for a sample of the places, which keeps the time linear.
    """
    places = np.unique(points, axis=0)
    if len(places) < 2:
        return
    sample = places[:: math.ceil(len(places) / 100)]
    squares = [np.partition(np.square(places - place).sum(axis=1), 1)[1] for place in sample]
    nearest = np.sqrt(squares) * {"GEO": EARTH_RADIUS, "ATT": 0.1**0.5}.get(metric, 1.0)
    # The median as well, because one remote depot can raise the mean of a tight cluster.
    if nearest.mean() >= 1 and np.median(nearest) >= 0.5:
        return
    typical = max(float(np.median(nearest)), 1e-300)
    # Enough for three digits in a typical distance, if the largest coordinate leaves room for that.
    room = math.log10(LARGEST_NUMBER) - math.log10(np.abs(places).max())
    power = min(math.ceil(2 - math.log10(typical)), math.floor(room))
    if metric == "GEO":
        cure = "give the coordinates in metres on a plane, with EDGE_WEIGHT_TYPE EUC_2D"
    elif math.log10(typical) + power >= 0.5:
        cure = f"multiply all coordinates by 1e{power}"
    else:
        cure = "give nodes that nearly coincide the same coordinates"
    raise ValueError(
        f"{metric} rounds each distance to a whole number, but neighbouring nodes are only about "
        f"{typical:.2g} apart, so the result would mean nothing: {cure}"
    )


def _matrix(document: Document) -> NDArray[np.float64]:
    size = document.count("DIMENSION")
    layout = document.choice("EDGE_WEIGHT_FORMAT", ["FULL_MATRIX", *TRIANGLES])
    numbers = document.numbers("EDGE_WEIGHT_SECTION")
    upper, diagonal = TRIANGLES.get(layout, (False, False))
    needed = size * (size + (1 if diagonal else -1)) // 2 if layout in TRIANGLES else size * size
    if len(numbers) != needed:
        cause = "the file is cut short or " if len(numbers) < needed else ""
        raise ValueError(
            f"{layout} with DIMENSION {size} needs {needed} weights, but there are "
            f"{len(numbers)}: {cause}DIMENSION or EDGE_WEIGHT_FORMAT is wrong"
        )
    if layout in TRIANGLES:
        lower = np.tri(size, k=0 if diagonal else -1, dtype=bool)
        filled = lower.T if upper else lower
        matrix = np.zeros((size, size))
        matrix[filled] = matrix.T[filled] = numbers
    else:
        matrix = numbers.reshape(size, size)
    np.fill_diagonal(matrix, 0)
    for wrong, cure in [
        (matrix != matrix.T, "differs from the way back: only symmetric distances are supported"),
        (matrix != np.trunc(matrix), "is not a whole number: scale and round the weights"),
        ((matrix < 0) | (matrix > LARGEST_NUMBER), f"is not between 0 and {LARGEST_NUMBER:g}"),
    ]:
        if wrong.any():
            a, b = divmod(int(wrong.argmax()), size)
            raise ValueError(f"the weight from city {a + 1} to {b + 1}, {matrix[a, b]:g}, {cure}")
    return matrix
