"""Reads TSPLIB's `.tsp` and `.tour` files (Reinelt, TSPLIB 95)."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from opselect.extras import require
from opselect.problems.tsp.search import TSP
from opselect.problems.tsp.tour import METRICS
from opselect.problems.tsplib import Document, parse

MOST_CITIES = 50_000
LARGEST_NUMBER = 1e10  # keeps the length of any tour exact in a float
NEAR_CITIES = 10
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


def read(path: str | os.PathLike[str]) -> TSP:
    """Read a symmetric instance of up to `MOST_CITIES` cities, or raise `ValueError`."""
    path = Path(path)
    document = parse(path, _check)
    if unknown := sorted(document.sections.keys() - SECTIONS):
        raise ValueError(f"{unknown[0]} is not supported: this search solves the plain TSP")
    name, metric = document.keywords.get("NAME") or path.stem, document.word("EDGE_WEIGHT_TYPE")
    if metric == "EXPLICIT":
        matrix = _matrix(document)
        return TSP(name, metric, matrix, _near_in_matrix(matrix))
    points = _points(document, metric)
    return TSP(name, metric, points, _near_in_space(points))


def read_tour(path: str | os.PathLike[str]) -> list[int]:
    """The cities of a `.tour` file's first tour, numbered from 1."""
    document = parse(Path(path))
    cities = document.numbers("TOUR_SECTION").tolist()
    if -1 in cities:
        del cities[cities.index(-1) :]
    size = document.count("DIMENSION") if "DIMENSION" in document.keywords else len(cities)
    if len(cities) != size or sorted(cities) != list(range(1, size + 1)):
        raise ValueError(f"TOUR_SECTION must hold each city from 1 to {size} once")
    return list(map(int, cities))


def _check(document: Document) -> None:
    if (kind := document.word("TYPE")) not in ("TSP", ""):
        raise ValueError(f"TYPE {kind[:40]} is not supported here, only the symmetric TSP")
    if (size := document.count("DIMENSION")) > MOST_CITIES:
        raise ValueError(f"DIMENSION is {size:,}, but the limit is {MOST_CITIES:,} cities")
    if (metric := document.word("EDGE_WEIGHT_TYPE")) not in METRICS:
        cause = f"{metric[:40]} is not supported" if metric else "is missing"
        raise ValueError(f"EDGE_WEIGHT_TYPE {cause}: use one of {', '.join(METRICS)}")


def _points(document: Document, metric: str) -> NDArray[np.float64]:
    points = document.nodes("NODE_COORD_SECTION", 3 if metric == "EUC_3D" else 2)
    if np.abs(points).max() > LARGEST_NUMBER:
        raise ValueError(f"a coordinate is beyond ±{LARGEST_NUMBER:g}: use a larger unit")
    if metric != "GEO":
        return np.pad(points, [(0, 0), (0, 3 - points.shape[1])])
    # Degrees.minutes, with TSPLIB's own value of π.
    degrees = np.trunc(points)
    latitude, longitude = (3.141592 * (degrees + 5 * (points - degrees) / 3) / 180).T
    ring = np.cos(latitude)
    return np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])


def _matrix(document: Document) -> NDArray[np.float64]:
    size, layout = document.count("DIMENSION"), document.word("EDGE_WEIGHT_FORMAT")
    if layout != "FULL_MATRIX" and layout not in TRIANGLES:
        cause = f"{layout[:40]} is not supported" if layout else "is missing"
        raise ValueError(f"EDGE_WEIGHT_FORMAT {cause}: use FULL_MATRIX, {', '.join(TRIANGLES)}")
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
        (matrix != matrix.T, "differs from the way back: only the symmetric TSP is supported"),
        (matrix != np.trunc(matrix), "is not a whole number: scale and round the weights"),
        ((matrix < 0) | (matrix > LARGEST_NUMBER), f"is not between 0 and {LARGEST_NUMBER:g}"),
    ]:
        if wrong.any():
            a, b = divmod(int(wrong.argmax()), size)
            raise ValueError(f"the weight from city {a + 1} to {b + 1}, {matrix[a, b]:g}, {cure}")
    return matrix


def _near_in_matrix(matrix: NDArray[np.float64]) -> NDArray[np.intc]:
    ranked = [np.argsort(row, kind="stable")[: NEAR_CITIES + 1].copy() for row in matrix]
    return _without_self(np.array(ranked))


def _near_in_space(points: NDArray[np.float64]) -> NDArray[np.intc]:
    require("lab", "scipy")
    from scipy.spatial import KDTree

    ranks = list(range(1, min(NEAR_CITIES + 1, len(points)) + 1))
    return _without_self(np.asarray(KDTree(points).query(points, ranks)[1]))


def _without_self(ranked: NDArray[np.intp]) -> NDArray[np.intc]:
    # Where cities coincide, a city need not come first in its own row, or be in it at all.
    is_self = ranked == np.arange(len(ranked))[:, None]
    others = np.argsort(is_self, axis=1, kind="stable")[:, :-1]
    return np.take_along_axis(ranked, others, axis=1).astype(np.intc)
