import csv
import random
import re

import numpy as np
import pytest

from opselect import problems
from opselect.problems.cvrp import read, read_solution

CLEAN = """NAME : toy
TYPE : CVRP
DIMENSION : 4
EDGE_WEIGHT_TYPE : EUC_2D
CAPACITY : 10
NODE_COORD_SECTION
1 0 0
2 3 4
3 0 2.5
4 -1 -1
DEMAND_SECTION
1 0
2 4
3 6
4 7
DEPOT_SECTION
1
-1
EOF
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "toy.vrp").write_bytes(text.encode())
        return problems.load(tmp_path / "toy.vrp")

    return load


def test_published_solutions_come_to_their_published_cost(instances):
    rows = list(csv.DictReader((instances / "cvrp/best_known.csv").read_text().splitlines()))
    assert len(rows) >= 12
    for row in rows:
        path = instances / "cvrp" / row["file"]
        assert read(path).length(read_solution(path.with_suffix(".sol"))) == int(row["best_known"])


def test_vrplib_finds_the_same_data(instances):
    vrplib = pytest.importorskip("vrplib")
    for path in (instances / "cvrp").glob("*.vrp"):
        ours, theirs = read(path), vrplib.read_instance(path, compute_edge_weights=False)
        assert ours.capacity == theirs["capacity"]
        np.testing.assert_array_equal(ours.data, theirs["node_coord"])
        np.testing.assert_array_equal(ours.demands, theirs["demand"])


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\t\r\n\r\n").replace(" ", "\t"),
        CLEAN.lower(),
        CLEAN.replace("-1\nEOF\n", ""),
        "Deliveries of week 12\n" + CLEAN,
        "Week 12\n" + CLEAN,
        "Distance table for week 12\nExported on: 2024-01-05\n" + CLEAN,
        "VEHICLES : 3\n" + CLEAN,
        CLEAN.replace("2 3 4\n3 0 2.5", "3 0 2.5\n2 3 4"),
    ],
)
def test_length_worked_by_hand(load, text):
    # 5 + 3.35 + 2.5 and twice 1.41; a half rounds up.
    assert load(text).length([[1, 2], [3]]) == 5 + 3 + 3 + 1 + 1


def test_keywords_and_sections_come_in_any_order(load):
    parts = re.findall(r"[A-Z].*\n(?:[-\d].*\n)*", CLEAN.removesuffix("EOF\n"))
    generator = random.Random(0)
    for _ in range(30):
        generator.shuffle(parts)
        assert load("".join(parts)).length([[1, 2], [3]]) == 13
        with pytest.raises(ValueError, match="BATTERY is no part"):
            load("".join([parts[0], "BATTERY 94\n", *parts[1:]]))


def test_other_kinds_of_distance(load):
    assert load(CLEAN.replace("EUC", "CEIL")).length([[1, 2], [3]]) == 5 + 4 + 3 + 2 + 2
    weights = "EDGE_WEIGHT_FORMAT : LOWER_ROW\nEDGE_WEIGHT_SECTION\n1\n20 300\n4000 7 8\nDEMAND"
    text = CLEAN.replace("EUC_2D", "EXPLICIT").replace("DEMAND", weights)
    assert load(text).length([[1, 2], [3]]) == 8321


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("CAPACITY", "DISTANCE : 200\nCAPACITY", "DISTANCE means a limit on a route's length"),
        ("CAPACITY", "distance = 200 km\nCAPACITY", "route's length"),
        ("CAPACITY", "MAX DISTANCE : 200\nCAPACITY", "route's length"),
        ("CAPACITY", "Route length limit: 200 km\nCAPACITY", "route's length"),
        ("NAME", "Max distance 200\nNAME", "route's length"),
        ("CAPACITY", "BATTERY 94\nCAPACITY", "BATTERY is no part"),
        ("CAPACITY", "BATTERY : 94 kWh\nCAPACITY", "BATTERY is no part"),
        ("CAPACITY", "CAPACITY : 8\nCAPACITY", "CAPACITY is given twice"),
        ("EOF", "VEHICLES_MAX_DURATION : 9", "route's length"),
        ("CAPACITY", "SERVICE_TIME : 10\nCAPACITY", "service times"),
        ("CAPACITY", "VEHICLES : 2\nCAPACITY", "VEHICLES limits the fleet"),
        ("CAPACITY", "BATTERY : 94\nCAPACITY", "BATTERY is no part"),
        ("EOF", "TIME_WINDOW_SECTION\n1 0 9", "time windows"),
        ("EOF", "BACKHAUL_SECTION\n2 -1", "pickups"),
        ("EOF", "STATION_SECTION\n2", "STATION_SECTION"),
        (": CVRP", ": VRPTW", "time windows"),
        (": CVRP", ": TSP", "TYPE TSP"),
        (CLEAN, "C101\nVEHICLE\nNUMBER CAPACITY\n25 200\nCUSTOMER\n", "time windows"),
        ("1\n-1", "1\n2\n-1", "several depots"),
        ("1\n-1", "2\n-1", "depot is node 2"),
        ("4 7", "4 -7", "pickup"),
        ("4 7", "4 11", "node 4 is 11, but no vehicle"),
        ("4 7", "4 0.5", "not a whole number"),
        ("1 0\n2 4", "1 3\n2 4", "depot's must be 0"),
        ("CAPACITY : 10\n", "", "no CAPACITY"),
        (": 4", ": 5", "DIMENSION is 5"),
        (": 4", ": 50001", "50,000"),
        ("EUC_2D", "GEO", "GEO is not supported"),
        ("3 4\n3 0 2.5\n4 -1 -1", ".3 .4\n3 0 .25\n4 -.1 -.1", "multiply all coordinates"),
        ("3 4\n", "3e20 4\n", "larger unit"),
    ],
)
def test_refusals_name_their_cause(load, old, new, message):
    with pytest.raises(ValueError, match=message):
        load(CLEAN.replace(old, new))


def test_a_file_cut_anywhere_before_its_depot_is_refused(load):
    for end in range(CLEAN.index("1\n-1") + 1):
        with pytest.raises(ValueError, match=r"toy\.vrp"):
            load(CLEAN[:end])


def test_infeasible_routes_have_no_length(load):
    with pytest.raises(ValueError, match="route 2 carries 13"):
        load(CLEAN).length([[1], [2, 3]])
    with pytest.raises(ValueError, match="each customer"):
        load(CLEAN).length([[1, 2]])
