"""SciPy 1.17.1's `differential_evolution`, by Andrew Nelson and others, on Rosenbrock's function.

It has twelve strategies and uses one for a whole run, by default best1bin. The function is the
one of its manual, in 10 variables between -5 and 5. The settings are the defaults, but for 60
generations in place of 1,000, with no early stop and no polishing. The score is log10 of the best
value.

The selector goes in through a subclass of the solver. The public hook, a callable `strategy`,
would have meant writing the twelve strategies again.
"""

import math

from scipy.optimize import rosen
from scipy.optimize._differentialevolution import DifferentialEvolutionSolver

from benchmarks.searches.search import Search

STRATEGIES = [*DifferentialEvolutionSolver._binomial, *DifferentialEvolutionSolver._exponential]


class SelectingSolver(DifferentialEvolutionSolver):
    selector = choice = None

    def _mutate(self, candidate):
        self.choice = self.selector.select()
        self.strategy = self.choice.name
        return super()._mutate(candidate)

    def _accept_trial(self, after, feasible, violation, before, *rest):
        accepted = super()._accept_trial(after, feasible, violation, before, *rest)
        # A trial that beats its parent is judged a second time, against the best member.
        if self.choice is not None:
            self.selector.report(self.choice, float(before), float(after), accepted=bool(accepted))
            self.choice = None
        return accepted


def start(kind, seed):
    return kind(rosen, [(-5, 5)] * 10, maxiter=60, tol=0, polish=False, rng=seed)


def own(seed):
    return math.log10(start(DifferentialEvolutionSolver, seed).solve().fun)


def run(selector, seed):
    solver = start(SelectingSolver, seed)
    solver.selector = selector
    return math.log10(solver.solve().fun)


ODDS = {name: int(name == "best1bin") for name in STRATEGIES}
SEARCH = Search(STRATEGIES, run, odds=ODDS, own=own)
