import numpy as np
import pytest
from scipy.stats import hypergeom

from opselect.problems.bits import theory


def test_gains_are_hypergeometric():
    gains = theory.onemax_gains(30, [5])[0]
    for zeros_hit in (3, 4, 5):
        expected = hypergeom.pmf(zeros_hit, 30, 30 - np.arange(30), 5)
        np.testing.assert_allclose(gains[:, 2 * zeros_hit - 5 - 1], expected, atol=1e-14)


def test_generations_on_ten_thousand_bits():
    one = theory.onemax_gains(10_000, [0, 1, 3, 5])
    fifty = theory.best_of(one, 50)
    schedule, optimal = theory.optimal_schedule(fifty)
    assert optimal == pytest.approx(4985.5, abs=0.05)
    assert schedule.tolist() == [3] * 7723 + [2] * 1014 + [0] * 207 + [1] * 1056
    for gains, expected in [
        (theory.best_of(one.mean(axis=0), 50), 7967.7),
        (fifty[0], 8650.5),
        (fifty.mean(axis=0), 9271.5),
        (fifty[1], 11168.9),
        (fifty[3], np.inf),
    ]:
        assert theory.optimal_schedule(gains[None])[1] == pytest.approx(expected, abs=0.05)


def test_leadingones_has_its_closed_forms():
    size, rate = 100, 0.01
    standard, one_bit = 0.5 * (1 / theory.leadingones_chances(size, [0, 1])).sum(axis=1)
    assert one_bit == pytest.approx(size**2 / 2)
    assert standard == pytest.approx(((1 - rate) ** (1 - size) - (1 - rate)) / (2 * rate**2))
