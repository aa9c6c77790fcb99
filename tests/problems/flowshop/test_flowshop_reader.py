import pytest

from opselect import problems
from opselect.problems.flowshop import FlowShop, read

TIMES = [[54, 79], [83, 3], [15, 11], [71, 99]]
TAILLARD = """number of jobs, number of machines, initial seed, upper bound and lower bound :
   4   2   873654221   300   250
processing times :
 54 83 15 71
 79  3 11 99
"""
PAIRS = """ +++++
 instance toy1
 +++++
 Toy 4x2 instance
 4 2
 0 54 1 79
 0 83 1  3
 0 15 1 11
 0 71 1 99
"""
JOB_ROWS = "4 2\n54 79\n83 3\n15 11\n71 99\n"


@pytest.fixture
def load(tmp_path):
    def load(text, suffix=""):
        (tmp_path / "toy.txt").write_bytes(text.encode())
        return problems.load(f"{tmp_path / 'toy.txt'}{suffix}").times.tolist()

    return load


def test_published_files_hold_what_taillards_generator_makes(instances):
    paths = list((instances / "flowshop").glob("*.fsp"))
    assert len(paths) >= 8
    for path in paths:
        jobs, machines, seed, *_ = map(int, path.read_text().splitlines()[1].split())
        expected = []
        for _ in range(jobs * machines):
            seed = seed * 16807 % (2**31 - 1)
            expected.append(1 + int(seed / (2**31 - 1) * 99))
        times = read(path).times
        assert times.shape == (jobs, machines)
        assert times.T.ravel().tolist() == expected


@pytest.mark.parametrize(
    "text",
    [
        TAILLARD,
        "\ufeff" + TAILLARD.upper().replace("\n", "\r\n\r\n") + "EOF",
        PAIRS,
        PAIRS.replace(" 1 ", " 2 ").replace("\n 0 ", "\n 1 "),
        JOB_ROWS,
        "Week 12\n" + JOB_ROWS.replace(" ", ";").replace("54", "54.0"),
        "A plan for our machines and jobs\njobs machines\n" + JOB_ROWS,
        "Number of machines, number of jobs:\n2 4\n54 83 15 71\n79 3 11 99",
        "Release 2 of the plan that is due on Monday\n" + JOB_ROWS,
        "4,2,,\n54,83,15,71\n79,3,11,99",
        "machines jobs\n2 4\n54 83 15 71\n79 3 11 99",
    ],
)
def test_every_layout_gives_the_same_times(load, text):
    assert load(text) == TIMES


def test_one_of_several_instances_must_be_chosen(load):
    text = TAILLARD + PAIRS.replace("54", "55") + "2 3\n1 2 3\n4 5 6\n"
    assert load(text, "#1") == TIMES
    assert load(text, "#2")[0] == [55, 79]
    assert load(text, "#3") == [[1, 2, 3], [4, 5, 6]]
    with pytest.raises(ValueError, match=r"3 instances: put #1 after"):
        load(text)
    for suffix in ("#0", "#4"):
        with pytest.raises(ValueError, match="from 1 to 3"):
            load(text, suffix)


def test_a_square_matrix_needs_to_say_what_its_rows_are(load):
    with pytest.raises(ValueError, match=r"ambiguous.*one row per job"):
        load("2 2\n1 2\n3 4")
    assert load("2 2\none row per job\n1 2\n3 4") == [[1, 2], [3, 4]]
    assert load("2 2\nOne row per machine\n1 2\n3 4") == [[1, 3], [2, 4]]
    assert load("2 2 99 8 8\n1 2\n3 4") == [[1, 3], [2, 4]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no line of numbers"),
        ("54 83 15 71\n79 3 11 99", "bare matrix is ambiguous"),
        ("54 79\n83 3\n15 11", "bare matrix is ambiguous"),
        ("1 5 3 4 5\n1 2 3 4 5", "bare matrix is ambiguous"),
        (PAIRS.replace("0 83 1", "1 83 0"), "job shop"),
        ("Nb of jobs, Nb of Machines, Time seed, Machine seed\n2 2 1 1 9 9", "job shop"),
        ("C101\nVEHICLE\nNUMBER   CAPACITY\n25 200\n", "time windows"),
        (PAIRS + "SSD\nM0\n0 3 4 5\n", "set-up times"),
        (TAILLARD.replace(" 3 ", " -3 "), "is -3"),
        (TAILLARD.replace(" 3 ", " 3.5 "), "whole numbers"),
        (TAILLARD.replace(" 3 ", " 1e300 "), "change their unit"),
        (TAILLARD.replace(" 3 ", " "), "line 5 has 3"),
        (TAILLARD.replace(" 3 ", " 3 3 x "), "line 5 should hold numbers only"),
        (JOB_ROWS.replace("4 2", "5 2"), "5 jobs and 2 machines, but 4 rows"),
        (JOB_ROWS + "due dates: 90 80 70 60\n", "line 6: .*due dates"),
        ("2 3\none row per job\n1 2\n3 4\n5 6", "3 rows, which is not one per job"),
        ("3 2\nJ1 5 6\nJ2 7 8\nJ3 1 2", "line 2 should hold numbers only"),
        ("A plan for our machines and jobs\n" + JOB_ROWS, "their order is ambiguous"),
        (JOB_ROWS.replace("83 3", "1,083 3"), "line 3 has a comma inside a number"),
        (JOB_ROWS.replace(" ", ";").replace("54", "54,0"), "line 2 has a comma inside a number"),
        ("2 three\n1 2 3\n4 5 6", "'2 three' is not two numbers"),
        ("1001 2\n", "limit is 1,000 jobs"),
    ],
)
def test_refusals_name_their_cause(load, text, message):
    with pytest.raises(ValueError, match=message):
        load(text)


@pytest.mark.parametrize(
    ("text", "constraint"),
    [
        ("due dates: 90 80 70 60\n" + JOB_ROWS, "line 1: .* due dates"),
        (JOB_ROWS + "Release dates\n5 0 0 9\n", "line 6: .* release dates"),
        ("2 3\n1 2 3\n4 5 6\ndeadlines\n20 30\n", "due dates"),
        ("2 3\nm1 m2 m3 due\n1 2 3 20\n4 5 6 30\n", "due dates"),
        ("A no-wait flow shop\n" + JOB_ROWS, "may not wait"),
        ("Buffer size: 2\n" + JOB_ROWS, "room between machines"),
        (JOB_ROWS + "factories 2\n", "machines in parallel"),
    ],
)
def test_a_constraint_is_refused_by_name_wherever_it_stands(load, text, constraint):
    with pytest.raises(ValueError, match=f"{constraint}, which this search does not model"):
        load(text)


@pytest.mark.parametrize(
    ("text", "advice", "followed", "times"),
    [
        (
            "2 2\ntimes:\n1 2\n3 4",
            "`one row per machine` on a line under line 1",
            "2 2\none row per machine\ntimes:\n1 2\n3 4",
            [[1, 3], [2, 4]],
        ),
        (
            "5 1 77 15 15\n1 2 3 4 5",
            "`processing times` on a line under it",
            "5 1 77 15 15\nprocessing times\n1 2 3 4 5",
            [[1], [2], [3], [4], [5]],
        ),
        (JOB_ROWS.replace("4 2", "4 2 77"), "delete the rest", JOB_ROWS, TIMES),
    ],
)
def test_advice_works_when_followed(load, text, advice, followed, times):
    with pytest.raises(ValueError, match=advice):
        load(text)
    assert load(followed) == times


def test_times_from_an_array_are_never_rounded():
    assert FlowShop([[1.0, 2.0]]).times.tolist() == [[1, 2]]
    for time in (2.5, -1, float("nan")):
        with pytest.raises(ValueError, match="whole numbers from 0"):
            FlowShop([[1, time]])


@pytest.mark.parametrize("text", [TAILLARD, PAIRS, JOB_ROWS])
def test_a_file_cut_anywhere_before_its_last_number_is_refused(load, text):
    for end in range(len(text) - 2):
        with pytest.raises(ValueError, match=r"toy\.txt"):
            load(text[:end])
