"""The k-d tree, against comparing every child with every member."""

import numpy as np
import pytest

from opselect.rewards.dominance import Tree


@pytest.mark.parametrize("size", [1, 32, 33, 65, 1025])
@pytest.mark.parametrize("width", [1, 2, 5])
@pytest.mark.parametrize("count", [3, 200])
def test_it_agrees_with_all_pairs_among_many_ties(size, width, count):
    generator = np.random.default_rng(size + width)
    members = generator.integers(12, size=(size, width)).astype(float)
    children = generator.integers(-1, 8, size=(count, width)).astype(float)
    spread, gains = generator.uniform(2, 9, width), members - children[:, None]
    dominated = ((gains >= 0).all(axis=2) & (gains > 0).any(axis=2)).sum(axis=1)
    assert (Tree(members, count).dominated(children) == dominated).all()
    leads = (gains / spread).max(axis=2).min(axis=1).clip(0, 1)
    assert (Tree(members, count).leads(children, spread) == leads).all()


def test_children_of_another_width_are_refused():
    with pytest.raises(ValueError, match="reshape"):
        Tree(np.ones((3, 2)), 4).dominated(np.ones((4, 1)))
