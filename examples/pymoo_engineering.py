"""pymoo with adaptive selection: NSGA-II designs a welded beam, and DE a pressure vessel."""

from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.operators.crossover.pcx import PCX
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.crossover.ux import UX
from pymoo.operators.mutation.pm import PM
from pymoo.optimize import minimize
from pymoo.problems import get_problem

from opselect.adapters.pymoo import AdaptiveMating, AdaptiveVariant

mating = AdaptiveMating(
    crossover=[SBX(), UX(), PCX()],
    mutation={"wide": PM(eta=5), "narrow": PM(eta=100)},
)
beams = minimize(get_problem("welded_beam"), NSGA2(50, mating=mating), ("n_gen", 50), seed=1)
cost, deflection = beams.F.min(axis=0)
print(f"{len(beams.F)} beams: the cheapest costs {cost:.2f}, the stiffest bends {deflection:.5f}\n")
print(mating.summary())

variant = AdaptiveVariant()
vessel = minimize(get_problem("pressure_vessel"), DE(40, variant=variant), ("n_gen", 60), seed=1)
print(f"\nthe cheapest vessel found costs {vessel.F[0]:.0f}\n")
print(variant.summary())
