"""Reads TSPLIB's `.tsp` and `.tour` files (Reinelt, TSPLIB 95)."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from opselect.problems import constraints
from opselect.problems.distances import SECTIONS, read_distances
from opselect.problems.text import unpacked
from opselect.problems.tsp.search import TSP
from opselect.problems.tsp.tour import METRICS
from opselect.problems.tsplib import Dialect, parse
from opselect.support.extras import require

DIALECT = Dialect(("TSP",), {"NAME", "COMMENT", "TYPE", "DIMENSION"}, SECTIONS, constraints.TSP)
NEAR_CITIES = 10


def read(path: str | os.PathLike[str]) -> TSP:
    """Read a symmetric instance of up to 50,000 cities, or raise `ValueError`."""
    path = Path(path)
    document = parse(path, DIALECT)
    name = document.keywords.get("NAME") or unpacked(path).stem
    metric = document.choice("EDGE_WEIGHT_TYPE", METRICS)
    data = read_distances(document, metric)
    if metric == "EXPLICIT":
        return TSP(name, metric, data, _near_in_matrix(data))
    points = np.pad(data, [(0, 0), (0, 3 - data.shape[1])])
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
