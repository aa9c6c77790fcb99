"""Reads TSPLIB's `.tsp` and `.tour` files (Reinelt, TSPLIB 95)."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from opselect.problems.distances import SECTIONS, read_distances
from opselect.problems.tsp.search import TSP
from opselect.problems.tsp.tour import METRICS
from opselect.problems.tsplib import Document, parse
from opselect.support.extras import require

MOST_CITIES = 50_000
NEAR_CITIES = 10


def read(path: str | os.PathLike[str]) -> TSP:
    """Read a symmetric instance of up to `MOST_CITIES` cities, or raise `ValueError`."""
    path = Path(path)
    document = parse(path, _check)
    if unknown := sorted(document.sections.keys() - SECTIONS):
        raise ValueError(f"{unknown[0]} is not supported: this search solves the plain TSP")
    name, metric = document.keywords.get("NAME") or path.stem, document.word("EDGE_WEIGHT_TYPE")
    data = read_distances(document, metric)
    if metric == "EXPLICIT":
        return TSP(name, metric, data, _near_in_matrix(data))
    points = _in_space(data, metric)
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
    document.choice("EDGE_WEIGHT_TYPE", METRICS)


def _in_space(points: NDArray[np.float64], metric: str) -> NDArray[np.float64]:
    if metric != "GEO":
        return np.pad(points, [(0, 0), (0, 3 - points.shape[1])])
    # Degrees.minutes, with TSPLIB's own value of π.
    degrees = np.trunc(points)
    latitude, longitude = (3.141592 * (degrees + 5 * (points - degrees) / 3) / 180).T
    ring = np.cos(latitude)
    return np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])


def _near_in_matrix(matrix: NDArray[np.float64]) -> NDArray[np.intc]:
    ranked = [np.argsort(row, kind="stable")[: NEAR_CITIES + 1].copy() for row in matrix]
    return _without_self(np.array(ranked))


def _near_in_space(points: NDArray[np.float64]) -> NDArray[np.intc]:
    require("lab", "scipy")
    from scipy.spatial import KDTree

    ranks = list(range(1, min(NEAR_CITIES + 1, len(points)) + 1))
    # The tree cannot split coincident cities, so a query for each would take quadratic time.
    places, place_of = np.unique(points, axis=0, return_inverse=True)
    return _without_self(np.asarray(KDTree(points).query(places, ranks)[1])[place_of.ravel()])


def _without_self(ranked: NDArray[np.intp]) -> NDArray[np.intc]:
    # Where cities coincide, a city need not come first in its own row, or be in it at all.
    is_self = ranked == np.arange(len(ranked))[:, None]
    others = np.argsort(is_self, axis=1, kind="stable")[:, :-1]
    return np.take_along_axis(ranked, others, axis=1).astype(np.intc)
