"""The coordinates or the matrix of a TSPLIB file, checked. The TSP and routing readers share it."""

import numpy as np
from numpy.typing import NDArray

from opselect.problems.tsplib import Document

LARGEST_NUMBER = 1e10  # keeps the length of any tour exact in a float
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
    """The symmetric matrix if `metric` is EXPLICIT, else a row of coordinates for each node."""
    if metric == "EXPLICIT":
        return _matrix(document)
    points = document.nodes("NODE_COORD_SECTION", 3 if metric == "EUC_3D" else 2)
    if np.abs(points).max() > LARGEST_NUMBER:
        raise ValueError(f"a coordinate is beyond ±{LARGEST_NUMBER:g}: use a larger unit")
    return points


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
            f"{len(numbers)}: {cause}DIMENSION is wrong"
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
