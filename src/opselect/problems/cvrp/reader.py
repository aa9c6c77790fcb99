"""Reads CVRPLIB's `.vrp` and `.sol` files.

The vrplib package does not serve here: it leaves EUC_2D distances unrounded, ignores the node
numbers and DIMENSION (so a reordered or cut file reads without complaint), and needs upper case.
"""

import os
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from opselect.problems import distances
from opselect.problems.cvrp.search import CVRP
from opselect.problems.tsplib import Document, parse

MOST_NODES = 50_000
LARGEST_CAPACITY = 10**14  # keeps every load exact
METRICS = ("EUC_2D", "CEIL_2D", "EXPLICIT")
SECTIONS = {*distances.SECTIONS, "DEMAND_SECTION", "DEPOT_SECTION"}
KEYWORDS = {"NAME", "COMMENT", "TYPE", "DIMENSION", "CAPACITY", "VEHICLES"}
# Parts of the keywords, sections and types with which other routing problems extend the format.
UNMODELLED = {
    "WINDOW|TW$": "time windows",
    "SERVICE": "service times",
    "DISTANCE$|DISTANCE_LIMIT|DURATION|MAX.*LENGTH|ROUTE_LENGTH": "a limit on a route's length",
    "PICKUP|BACKHAUL|VRPB|SPD|PDP": "pickups",
    "MDVRP|VEHICLES_DEPOT": "several depots",
    "PRIZE|PCVRP": "optional customers",
    "RELEASE": "release times",
    "FIXED_COST|UNIT_.*COST|CAPACITY_SECTION|HFVRP": "vehicles with costs or sizes of their own",
    "RELOAD|MTVRP": "several trips for a vehicle",
    "ACVRP": "asymmetric distances",
}


def read(path: str | os.PathLike[str]) -> CVRP:
    """Read an instance of up to `MOST_NODES` nodes.

    Raises:
        ValueError: The file is damaged, too large, or has a constraint that is not modelled.
    """
    path = Path(path)
    document = parse(path, _check)
    if unknown := sorted(document.sections.keys() - SECTIONS):
        raise _refusal(unknown[0])
    metric = document.word("EDGE_WEIGHT_TYPE")
    data = distances.read_distances(document, metric)
    if (capacity := document.count("CAPACITY")) > LARGEST_CAPACITY:
        raise ValueError(f"CAPACITY is beyond {LARGEST_CAPACITY:g}: use a larger unit")
    demands = _demands(document, capacity)
    return CVRP(document.keywords.get("NAME") or path.stem, metric, data, demands, capacity)


def read_solution(path: str | os.PathLike[str]) -> list[list[int]]:
    """The routes of a `.sol` file, in which customer c is node c + 1 of the `.vrp`."""
    text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
    routes = re.findall(r"^\s*route[^:\n]*:(.*)", text, re.IGNORECASE | re.MULTILINE)
    if not routes:
        raise ValueError(f"{path} has no line like `Route #1: 5 2 7`")
    return [[int(stop) for stop in re.findall(r"[^\s,;]+", route)] for route in routes]


def _meaning(name: str) -> str | None:
    return next((text for part, text in UNMODELLED.items() if re.search(part, name)), None)


def _refusal(name: str) -> ValueError:
    if meaning := _meaning(name):
        return ValueError(f"{name[:60]} means {meaning}, which this search does not model")
    return ValueError(f"{name[:60]} is no part of the plain CVRP: delete it if it is no constraint")


def _check(document: Document) -> None:
    if "VEHICLE" in document.keywords and "CUSTOMER" in document.keywords:
        raise ValueError("this is Solomon's format, whose time windows this search does not model")
    if (kind := document.word("TYPE")) not in ("CVRP", "VRP", ""):
        raise (
            _refusal(f"TYPE {kind}")
            if _meaning(kind)
            else ValueError(f"TYPE {kind[:40]} is not CVRP")
        )
    _refuse_unknown_settings(document)
    if not 2 <= (size := document.count("DIMENSION")) <= MOST_NODES:
        raise ValueError(f"DIMENSION is {size:,}, but must be from 2 to {MOST_NODES:,} nodes")
    if "VEHICLES" in document.keywords and document.count("VEHICLES") < size - 1:
        raise ValueError(
            "VEHICLES limits the fleet, which this search does not model: "
            "delete that line to allow any number of vehicles"
        )
    document.choice("EDGE_WEIGHT_TYPE", METRICS)


def _refuse_unknown_settings(document: Document) -> None:
    """An unknown keyword with a number could be any constraint. Other text is a title."""
    above_settings = True
    for keyword, value in document.keywords.items():
        loose = keyword in document.loose
        above_settings &= loose and keyword not in KEYWORDS
        if keyword in KEYWORDS or not re.search(r"\d", value):
            continue
        name = keyword
        if loose:  # `Max distance 200`
            name = "_".join([keyword, *re.split(r"\d", value)[0].upper().split()])
        number = re.fullmatch(r'[\s"]*[-+]?\.?\d[\d.\s,eE+"]*([A-Za-z]+|#.*)?', value)
        if _meaning(name) or (number and not above_settings):
            raise _refusal(name)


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
