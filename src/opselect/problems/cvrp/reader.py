"""Reads CVRPLIB's `.vrp` and `.sol` files.

The vrplib package does not serve here: it leaves EUC_2D distances unrounded, ignores the node
numbers and DIMENSION (so a reordered or cut file reads without complaint), and needs upper case.
"""

import os
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from opselect.problems import constraints, distances
from opselect.problems.cvrp.search import CVRP
from opselect.problems.text import numbered_lines, unpacked
from opselect.problems.tsplib import Dialect, Document, parse

LARGEST_CAPACITY = 10**14  # keeps every load exact
METRICS = ("EUC_2D", "CEIL_2D", "EXPLICIT")
DIALECT = Dialect(
    types=("CVRP", "VRP"),
    keywords={"NAME", "COMMENT", "TYPE", "DIMENSION", "CAPACITY", "VEHICLES"},
    sections={*distances.SECTIONS, "DEMAND_SECTION", "DEPOT_SECTION"},
    constraints=constraints.ROUTING,
)


def read(path: str | os.PathLike[str]) -> CVRP:
    """Read an instance of up to 50,000 nodes.

    Raises:
        ValueError: The file is damaged, too large, or has a constraint that is not modelled.
    """
    path = Path(path)
    document = parse(path, DIALECT)
    if (size := document.count("DIMENSION")) < 2:
        raise ValueError("DIMENSION is 1, but it must count the depot and at least one customer")
    if "VEHICLES" in document.keywords and document.count("VEHICLES") < size - 1:
        raise ValueError(
            "VEHICLES limits the fleet, which this search does not model: "
            "delete that line to allow any number of vehicles"
        )
    metric = document.choice("EDGE_WEIGHT_TYPE", METRICS)
    data = distances.read_distances(document, metric)
    if (capacity := document.count("CAPACITY")) > LARGEST_CAPACITY:
        raise ValueError(f"CAPACITY is beyond {LARGEST_CAPACITY:g}: use a larger unit")
    demands = _demands(document, capacity)
    name = document.keywords.get("NAME") or unpacked(path).stem
    return CVRP(name, metric, data, demands, capacity)


def read_solution(path: str | os.PathLike[str]) -> list[list[int]]:
    """The routes of a `.sol` file, in which customer c is node c + 1 of the `.vrp`."""
    text = "".join(line for _, line in numbered_lines(Path(path)))
    routes = re.findall(r"^\s*route[^:\n]*:(.*)", text, re.IGNORECASE | re.MULTILINE)
    if not routes:
        raise ValueError(f"{path} has no line like `Route #1: 5 2 7`")
    return [[int(stop) for stop in re.findall(r"[^\s,;]+", route)] for route in routes]


def _demands(document: Document, capacity: int) -> NDArray[np.int64]:
    demands = document.nodes("DEMAND_SECTION", 1)[:, 0]
    depots = [node for node in document.numbers("DEPOT_SECTION") if node != -1]
    if len(depots) > 1:
        raise ValueError("DEPOT_SECTION names several depots, which this search does not model")
    if not depots:
        raise ValueError("DEPOT_SECTION names no depot: is the file cut short?")
    if depots != [1]:
        raise ValueError(
            f"the depot is node {depots[0]:g}, but .sol files presume node 1: renumber the nodes"
        )
    for wrong, cure in [
        (demands[:1] != 0, "but the depot's must be 0"),
        (demands < 0, "which is a pickup: this search does not model those"),
        (demands != np.trunc(demands), "not a whole number: scale the demands and CAPACITY"),
        (demands > capacity, f"but no vehicle carries more than CAPACITY, {capacity}"),
    ]:
        if wrong.any():
            node = int(wrong.argmax())
            raise ValueError(f"the demand of node {node + 1} is {demands[node]:g}, {cure}")
    return demands.astype(np.int64)
