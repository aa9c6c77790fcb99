import csv
import itertools
import math
import re
import tracemalloc

import numpy as np
import pytest

from opselect import problems
from opselect.problems.tsp import read, read_tour

CLEAN = """\
NAME : kite
TYPE : TSP
DIMENSION : 4
EDGE_WEIGHT_TYPE : EUC_2D
NODE_COORD_SECTION
1 0 0
2 3 4
3 3 6.5
4 0 10
EOF
"""
MATRIX = np.array([[0, 1, 2, 4], [1, 0, 8, 16], [2, 8, 0, 32], [4, 16, 32, 0]])


def explicit(layout, weights, size=4):
    return (
        f"TYPE: TSP\nDIMENSION: {size}\nEDGE_WEIGHT_TYPE: EXPLICIT\n"
        f"EDGE_WEIGHT_FORMAT: {layout}\nEDGE_WEIGHT_SECTION\n{weights}\n"
    )


@pytest.fixture
def load(tmp_path):
    def load(text, name="kite.tsp"):
        (tmp_path / name).write_bytes(text.encode())
        return problems.load(tmp_path / name)

    return load


def test_every_published_tour_comes_to_its_published_length(instances):
    with (instances / "tsp" / "best_known.csv").open() as file:
        best = {row["file"]: int(row["best_known"]) for row in csv.DictReader(file)}
    lengths = {}
    for tour in (instances / "tsp").glob("*.opt.tour"):
        name = tour.name.replace(".opt.tour", ".tsp")
        lengths[name] = read(tour.with_name(name)).length(read_tour(tour))
    assert lengths == {name: length for name, length in best.items() if name != "dsj1000.tsp"}


@pytest.mark.parametrize(
    ("metric", "far", "edge"),
    [
        ("EUC_2D", "1 1", 1),
        ("EUC_2D", "0 2.5", 3),
        ("CEIL_2D", "1 1", 2),
        ("CEIL_2D", "3 4", 5),
        ("ATT", "0 10", 4),
        ("ATT", "3 9", 3),
        ("EUC_3D", "2 3 6", 7),
    ],
)
def test_distances_worked_by_hand(load, metric, far, edge):
    origin = " ".join("0" * len(far.split()))
    text = f"DIMENSION: 2\nEDGE_WEIGHT_TYPE: {metric}\nNODE_COORD_SECTION\n1 {origin}\n2 {far}"
    assert load(text).length([1, 2]) == 2 * edge


def test_geo_follows_the_formula_of_tsplib(load):
    points = np.random.default_rng(0).uniform([-89, -179], [89, 179], (300, 2)).round(2)
    rows = "".join(f"{k + 1} {x} {y}\n" for k, (x, y) in enumerate(points))
    problem = load(f"DIMENSION: 300\nEDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n{rows}")
    angles = [[3.141592 * (int(x) + 5 * (x - int(x)) / 3) / 180 for x in p] for p in points]
    expected = 0
    for (lat1, lon1), (lat2, lon2) in itertools.pairwise([*angles, angles[0]]):
        q1, q2, q3 = math.cos(lon1 - lon2), math.cos(lat1 - lat2), math.cos(lat1 + lat2)
        expected += int(6378.388 * math.acos(((1 + q1) * q2 - (1 - q1) * q3) / 2) + 1)
    assert problem.length(range(1, 301)) == expected


@pytest.mark.parametrize(
    ("layout", "weights"),
    [
        ("FULL_MATRIX", "99 1 2 4\n1 99 8 16 2 8\n99 32 4 16 32 99"),
        ("UPPER_ROW", "1 2 4 8 16 32"),
        ("LOWER_ROW", "1 2 8 4 16 32"),
        ("UPPER_COL", "1 2 8 4 16 32"),
        ("LOWER_COL", "1 2 4 8 16 32"),
        ("UPPER_DIAG_ROW", "0 1 2 4 0 8 16 0 32 0"),
        ("LOWER_DIAG_ROW", "0 1 0 2 8 0 4 16 32 0"),
        ("UPPER_DIAG_COL", "0 1 0 2 8 0 4 16 32 0"),
        ("LOWER_DIAG_COL", "0 1 2 4 0 8 16 0 32 0"),
    ],
)
def test_every_explicit_layout(load, layout, weights):
    np.testing.assert_array_equal(load(explicit(layout, weights)).data, MATRIX)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" : ", ":"),
        CLEAN.lower(),
        CLEAN.replace("\n", " \n\n"),
        CLEAN.replace("\nEOF\n", ""),
        CLEAN.replace("SECTION", "SECTION :"),
        CLEAN.replace("TSP", "TSP (a remark)"),
        CLEAN.replace("2 3 4\n3 3 6.5", "3 3e0 6.5\n2,3,4"),
        CLEAN.replace("SECTION", "SECTION\nid x y"),
        CLEAN.replace(": 4", ": 4  # cities").replace("6.5", "6.5  # the tip"),
        CLEAN.replace("EDGE_WEIGHT_TYPE : EUC_2D", 'Edge weight type = "EUC_2D"'),
        CLEAN.replace(" : ", " "),
        CLEAN.replace("DIM", "BEST_KNOWN : 23\nDIM"),
        CLEAN.replace("DIM", "COMMENT : a small\ntype of kite\nDIM"),
        "Four cities, saved in 2024\n" + CLEAN + "a note\n",
    ],
)
def test_files_as_people_save_them(load, text):
    problem = load(text, "KITE.TSP")
    assert problem.name == "kite"
    assert problem.data[:, :2].tolist() == [[0, 0], [3, 4], [3, 6.5], [0, 10]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (CLEAN.replace("DIMENSION : 4", ""), "no DIMENSION"),
        (CLEAN[: CLEAN.index("NODE")], "no section.*cut short"),
        (CLEAN[: CLEAN.index("4 0 10")], "has 3 nodes.*cut short"),
        (CLEAN[: CLEAN.index(" 10")], "line 9 has 2 numbers.*cut short"),
        (CLEAN[: CLEAN.index("UC_2D")], "cut short"),
        (CLEAN[: CLEAN.index("DIM")], "cut short"),
        (CLEAN.replace("10\nEOF\n", "1.0e+"), "line 9 .*cut short"),
        (CLEAN.replace("TYPE : TSP", "").replace("EOF", "TYPE : ATSP"), "TYPE ATSP"),
        (CLEAN.replace("EOF", "EDGE_WEIGHT_TYPE : GEO"), "EDGE_WEIGHT_TYPE is given twice"),
        (CLEAN.replace(": 4", ": 3"), "DIMENSION is 3, but .* has 4"),
        (CLEAN.replace(": 4", ": four"), "DIMENSION must be.*'four'"),
        (CLEAN.replace(": TSP", ": ATSP"), "TYPE ATSP means asymmetric"),
        (CLEAN.replace("EUC_2D", "XRAY1"), "XRAY1 is not supported"),
        (CLEAN.replace("3 3 6.5", "2 3 6.5"), "lacks node 3"),
        (CLEAN.replace("6.5", "6,5"), "line 8 has a comma"),
        (CLEAN.replace("6.5", "six"), "line 8 should hold numbers"),
        (CLEAN.replace("6.5", "nan"), "not finite"),
        (CLEAN.replace("6.5", "1e300"), "beyond"),
        (CLEAN.replace("2 3 4", "remark\n2 3 4"), "line 8 is in no section"),
        (CLEAN.replace("EOF", "FIXED_EDGES_SECTION\n1 2\n-1"), "edges that must be used"),
        (CLEAN.replace("NODE", "FIXED_EDGES :\n1 2\n-1\nNODE"), "edges that must be used"),
        (CLEAN.replace("EOF", "Time windows\n1 0 9"), "TIME_WINDOWS means time windows"),
        (CLEAN.replace("EOF", "COLOUR_SECTION\nred\n1 2"), "COLOUR_SECTION is no part"),
        (CLEAN.replace("NODE", "SALESMEN : 3\nNODE"), "several tours"),
        (CLEAN.replace("NODE", "CAPACITY : 30\nNODE"), "loads and a capacity"),
        (CLEAN.replace("EOF", "MAX_DISTANCE : 30"), "a route's length"),
        (CLEAN.replace("NODE", "BATTERY : 30\nNODE"), "BATTERY is no part of the plain TSP"),
        (CLEAN.replace("NODE", "7 7 7\nNODE"), "line 5 is in no section"),
        (CLEAN.replace(": TSP", ": TSPTW"), "time windows"),
        (CLEAN.replace(": TSP", ": CVRP"), "put cvrp: before the path"),
        (explicit("UPPER_ROW", "1 2 4 8 16"), "needs 6 weights, but there are 5"),
        (explicit("FULL_MATRIX", "1", size=50_000), "needs 2500000000 weights"),
        (explicit("FULL_MATRIX", "0 1 2 0", size=2), "city 1 to 2, 1, differs"),
        (explicit("UPPER_ROW", "1 2 4 8 16 0.5"), "city 3 to 4, 0.5, is not a whole"),
        (explicit("FUNCTION", "1"), "FUNCTION is not supported"),
    ],
)
def test_bad_files_name_the_cause(load, text, cause):
    with pytest.raises(ValueError, match=f"kite.tsp: .*{cause}"):
        load(text)


def test_keywords_and_sections_come_in_any_order(load):
    parts = explicit("UPPER_ROW", "1 2 4 8 16 32").split("\n", 4)
    for order in itertools.permutations(parts):
        np.testing.assert_array_equal(load("\n".join(order)).data, MATRIX)


def coordinates(points, metric="EUC_2D"):
    rows = "".join(f"{k + 1} {x} {y}\n" for k, (x, y) in enumerate(points))
    return f"DIMENSION: {len(points)}\nEDGE_WEIGHT_TYPE: {metric}\nNODE_COORD_SECTION\n{rows}"


UNIT = np.random.default_rng(0).random((40, 2))


@pytest.mark.parametrize(
    ("points", "metric", "unit"),
    [
        (UNIT, "EUC_2D", 1),
        (UNIT * 1e-9, "EUC_2D", 1),
        (UNIT * 6 + [47, 8], "EUC_2D", 1),  # towns by latitude and longitude
        (np.vstack([UNIT, [900, 900]]), "EUC_2D", 1),
        (np.vstack([UNIT, UNIT]), "CEIL_2D", 1),
        (UNIT * 20, "ATT", math.sqrt(10)),
    ],
)
def test_points_that_rounding_would_merge_are_refused_with_a_cure(load, points, metric, unit):
    with pytest.raises(ValueError, match="rounds each distance to a whole number") as refusal:
        load(coordinates(points, metric))
    scaled = points * float(re.search(r"multiply all coordinates by (\S+)", str(refusal.value))[1])
    exact = sum(map(math.dist, scaled, np.roll(scaled, 1, axis=0))) / unit
    length = load(coordinates(scaled, metric)).length(range(1, len(points) + 1))
    assert length == pytest.approx(exact, rel=0.005)


def test_where_scaling_cannot_help_the_cure_is_another(load):
    with pytest.raises(ValueError, match="in metres on a plane"):
        load(coordinates(UNIT / 100 + [47, 8], "GEO"))
    with pytest.raises(ValueError, match="the same coordinates"):
        load(coordinates([[0, 0], [0, 1e-6], [1e9, 0], [1e9, 1e-6]]))
    assert load(coordinates([[0, 0], [0, 0], [1e9, 0], [1e9, 0]])).length([1, 2, 3, 4]) == 2e9


def test_near_cities_are_the_nearest_also_where_cities_coincide(load):
    points = np.random.default_rng(0).integers(4, size=(80, 2))
    rows = "".join(f"{k + 1} {x} {y}\n" for k, (x, y) in enumerate(points))
    near = load(f"DIMENSION: 80\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n{rows}").near
    squares = ((points[:, None] - points) ** 2).sum(axis=2) + 99 * np.eye(80)
    np.testing.assert_array_equal(np.take_along_axis(squares, near, 1), np.sort(squares)[:, :10])


def test_too_many_cities_are_refused_before_the_data_is_read(load):
    with pytest.raises(ValueError, match="limit is 50,000"):
        load(CLEAN.replace(": 4", ": 50001").replace("1 0 0", "1 unread"))


def test_too_many_cities_are_refused_where_dimension_comes_last(load):
    with pytest.raises(ValueError, match="past the limit of 50,000"):
        load("NODE_COORD_SECTION\n" + "1 0 0\n" * 50_001 + "1 unread\nDIMENSION: 50002")


def test_memory_for_coordinates_is_linear(load):
    load(CLEAN)  # imports are not counted
    peaks = []
    for size in (2_000, 20_000):
        points = np.random.default_rng(0).integers(10**6, size=(size, 2))
        rows = "".join(f"{k + 1} {x} {y}\n" for k, (x, y) in enumerate(points))
        tracemalloc.start()
        problem = load(f"DIMENSION: {size}\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n{rows}")
        problem.length(range(1, size + 1))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 12 * peaks[0]


def test_a_tour_with_a_repeated_city_is_refused(tmp_path):
    (tmp_path / "bad.tour").write_text("DIMENSION: 3\nTOUR_SECTION\n1 2 2 -1")
    with pytest.raises(ValueError, match="each city from 1 to 3 once"):
        read_tour(tmp_path / "bad.tour")
