"""The combinations of a rule and a credit scheme that have a name in the literature.

The papers keep extreme values over a window of 50. The default here is 5: where successes are
frequent and alike in size, all operators have the same maximum over 50.
"""

from opselect.credit import AUC, ExtremeValue, GenerationMean
from opselect.policies.adaptive_pursuit import AdaptivePursuit
from opselect.policies.dmab import DMAB
from opselect.policies.probability_matching import ProbabilityMatching
from opselect.policies.ucb1 import UCB1


def ex_pm(
    window: int = 5, p_min: float | None = None, alpha: float = 0.1, initial: float | None = None
) -> ProbabilityMatching:
    """Ex-PM: `ProbabilityMatching` on `ExtremeValue` credit (Fialho et al. 2008, window=50)."""
    return ProbabilityMatching(p_min, alpha, initial, credit=ExtremeValue(window))


def ex_ap(
    window: int = 5,
    p_min: float | None = None,
    alpha: float = 0.1,
    beta: float = 0.3,
    initial: float | None = None,
) -> AdaptivePursuit:
    """Ex-AP: `AdaptivePursuit` on `ExtremeValue` credit (Fialho et al. 2008, window=50)."""
    return AdaptivePursuit(p_min, alpha, beta, initial, credit=ExtremeValue(window))


def ex_mab(window: int = 5, scale: float | None = None) -> UCB1:
    """Ex-MAB: `UCB1` on `ExtremeValue` credit (Fialho et al. 2009, window=50)."""
    return UCB1(scale, credit=ExtremeValue(window))


def ex_dmab(
    window: int = 5,
    scale: float | None = None,
    threshold: float | None = None,
    delta: float | None = None,
) -> DMAB:
    """Ex-D-MAB: `DMAB` on `ExtremeValue` credit (Fialho et al. 2009, window=50)."""
    return DMAB(scale, threshold, delta, credit=ExtremeValue(window))


def f_auc(window: int | None = None, scale: float | None = None) -> UCB1:
    """F-AUC: `UCB1` on the `AUC` of fitness ranks, with NDCG weights (Fialho et al. 2010).

    `scale` is 1/C, so the published setting is `f_auc(window=50, scale=2)`. Each update needs
    `fitness=`, and a reward above 0 only if the child improved on its parent.
    """
    return UCB1(scale, credit=AUC(window, weights="ndcg", fitness=True))


def pm_adapss(
    p_min: float | None = None, alpha: float = 0.1, initial: float | None = None
) -> ProbabilityMatching:
    """PM-AdapSS: `ProbabilityMatching` on `GenerationMean` credit (Gong et al. 2010).

    The published setting on BBOB is `pm_adapss(p_min=0, alpha=0.6, initial=0)`, with one
    `update_many` a generation and the reward `relative_improvement(before, after, best=best)`.
    """
    return ProbabilityMatching(p_min, alpha, initial, credit=GenerationMean())
