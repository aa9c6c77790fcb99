import numpy as np
import pytest
from scipy import stats

from opselect.core.stream import Stream, derive_key


def numpy_twin(position):
    generator = np.random.SFC64()
    generator.state = generator.state | {"state": {"state": np.array(position, dtype=np.uint64)}}
    return generator


@pytest.mark.parametrize("seed", [0, 1, -5, 2**70])
def test_the_stream_is_numpys_sfc64_from_the_derived_key(seed):
    key = derive_key(seed, "test")
    twin = numpy_twin([key, key, key, 1])
    twin.random_raw(12)
    stream = Stream(seed, "test")
    assert [stream.uniform() for _ in range(1000)] == list(np.random.Generator(twin).random(1000))
    assert stream.position == tuple(twin.state["state"]["state"])


def test_a_position_repeats_all_later_draws():
    stream, other = Stream(1, "test"), Stream(2, "test")
    other.position = stream.position
    assert [stream.normal() for _ in range(9)] == [other.normal() for _ in range(9)]


def test_seeds_and_purposes_give_distinct_keys():
    keys = {derive_key(seed, purpose) for seed in (0, 1, -1, None) for purpose in ("a", "b")}
    assert len(keys) == 8
    assert derive_key(np.uint8(1), "a") == derive_key(1, "a")


def test_below_and_normal_have_their_distributions():
    stream = Stream(0, "test")
    counts = np.bincount([stream.below(7) for _ in range(14_000)])
    assert len(counts) == 7
    assert stats.chisquare(counts).pvalue > 0.01
    assert stats.kstest([stream.normal() for _ in range(10_000)], "norm").pvalue > 0.01
