import gzip
import tracemalloc

import pytest

from opselect import problems
from opselect.problems.bits import OneMax
from opselect.problems.cvrp import read_solution
from opselect.problems.tsp import read_tour

TRIANGLE = "DIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 0\n3 0 4\n"


def test_options_become_fields():
    assert problems.load("OneMax: Size=1e3, selection=PLUS") == OneMax(1000, selection="plus")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("onemx", "did you mean onemax"),
        ("onemax:bits=3", "no parameter 'bits'.* It takes size="),
        ("onemax:size=2.5", "size must be a whole number"),
        ("onemax:size=1e9", "size must be from 5 to 100,000"),
        ("onemax:size=9,size=8", "size twice"),
        ("onemax:selection=best", "comma or plus"),
        ("onemax:mutations=1+x", "joined by"),
        ("cities.tsp#2", "holds one instance"),
        (".", "is a folder"),
    ],
)
def test_a_wrong_name_or_option_names_the_cure(text, cause):
    with pytest.raises(ValueError, match=cause):
        problems.load(text)


def test_every_format_is_read_from_gzip(tmp_path):
    def packed(name, text):
        (tmp_path / name).write_bytes(gzip.compress(text.encode()))
        return tmp_path / name

    cities = problems.load(packed("three.tsp.gz", TRIANGLE))
    tour = read_tour(packed("three.opt.tour.gz", "TOUR_SECTION\n1 3 2 -1"))
    assert (cities.name, cities.length(tour)) == ("three", 12)
    loads = "CAPACITY: 1\nDEMAND_SECTION\n1 0\n2 1\n3 1\nDEPOT_SECTION\n1"
    routing = problems.load(packed("two.VRP.GZ", TRIANGLE + loads))
    routes = read_solution(packed("two.sol.gz", "Route #1: 1\nRoute #2: 2"))
    assert (routing.name, routing.length(routes)) == ("two", 14)
    jobs = packed("jobs.txt.gz", "1 3\n4 5 6")
    shop = problems.load(f"{jobs}#1")
    assert (shop.name, shop.times.tolist()) == ("jobs#1", [[4, 5, 6]])


@pytest.mark.parametrize(
    "damage",
    [
        gzip.decompress,
        lambda packed: packed[:-12],
        lambda packed: packed[:-8] + bytes(8),
        lambda packed: packed[:10] + b"\xff" + packed[11:],
    ],
    ids=["plain text", "cut short", "checksum", "stream"],
)
def test_damaged_gzip_is_named(tmp_path, damage):
    (tmp_path / "a.tsp.gz").write_bytes(damage(gzip.compress(f"{TRIANGLE}EOF\n".encode())))
    with pytest.raises(ValueError, match=r"a\.tsp\.gz: this is no whole gzip file"):
        problems.load(tmp_path / "a.tsp.gz")


def test_gzip_is_not_unpacked_past_the_limit(tmp_path):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"\n" * 10**6) * 2000)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="more than 50 MB"):
            problems.load(tmp_path / "a.txt.gz")
        assert tracemalloc.get_traced_memory()[1] < 200e6
    finally:
        tracemalloc.stop()


def test_a_prefix_gives_the_format_of_a_file_with_another_suffix(tmp_path):
    path = tmp_path / "cities.dat#1"
    path.write_text(TRIANGLE)
    with pytest.raises(ValueError, match="put one of tsp:"):
        problems.load(path)
    assert problems.load(f"tsp:{path}").length([1, 2, 3]) == 12
    assert problems.source_file(f"tsp:{path}") == path


def test_a_txt_file_of_another_format_is_refused_with_the_prefixes(tmp_path):
    path = tmp_path / "cities.txt"
    path.write_text(TRIANGLE)
    with pytest.raises(ValueError, match="read as a flow shop, unless tsp: or cvrp: comes before"):
        problems.load(path)
