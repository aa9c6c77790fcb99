"""frigidum 0.4.0, by Willem Hendriks: its example that colours the graph DSJC1000.9.

An annealer grows a partial colouring, and earns 1e6 each time that it may open another colour.
The author lists six moves, two of them twice, and draws from that list. The settings are those of
the package's README, but for 2,100 steps in place of 530,000, between the same temperatures.
The score is the best objective met, in millions: about the number of colours still to open.

The selector goes in through the arguments `neighbours` and `acceptance`.
"""

from collections import Counter

from frigidum.examples import gcp

from benchmarks.searches.outside.frigidum_tour import anneal, hooks
from benchmarks.searches.search import Search

MOVES = Counter(
    {
        gcp.force_add_random_vertex: 1,
        gcp.parallel_add_random_vertex: 1,
        gcp.force_add_random_vertex_on_low_used_color: 2,
        gcp.check_free_vertex_recoloring: 2,
        gcp.massive_try_single_vertex: 1,
        gcp.kempe_chain_swap: 1,
    }
)
SETTINGS = {
    "random_start": gcp.random_start,
    "objective_function": gcp.squared_classes,
    "T_start": 10,
    "T_stop": 0.05,
    "O_stop": 0,
    "alpha": 0.99,
    "repeats": 4,
}


def own(seed):
    return anneal(seed, neighbours=list(MOVES.elements()), **SETTINGS) / 1e6


def run(selector, seed):
    return anneal(seed, **hooks(selector), **SETTINGS) / 1e6


SEARCH = Search(list(MOVES), run, odds={move.__name__: n for move, n in MOVES.items()}, own=own)
