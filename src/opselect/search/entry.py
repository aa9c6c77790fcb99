"""`minimize` and `maximize`: their arguments, and how a search ends."""

import math
import numbers
import sys
from collections.abc import Callable
from typing import Any, SupportsIndex

import numpy as np

from opselect.core.naming import Operators
from opselect.core.stream import derive_key
from opselect.search.found import Found, FoundBeforeError
from opselect.search.guard import ChangedInPlace
from opselect.search.loop import Loop
from opselect.search.watching import Observer
from opselect.selector import Prior, Selector
from opselect.support.checks import whole


def minimize(
    objective: Callable[[Any], Any],
    start: Any,
    operators: Operators | Selector,
    *,
    seconds: float | None = None,
    steps: int | None = None,
    seed: SupportsIndex | None = None,
    target: Any = None,
    callback: Callable[[Found], object] | None = None,
    prior: "Prior | None" = None,
    chains: bool = True,
    check: bool = True,
    progress: bool | None = None,
) -> Found:
    """Search from `start` for the solution with the least objective, with nothing to tune.

    Ctrl-C ends the search, and returns the best solution so far. Any exception has that result as
    its attribute `found`.

    Args:
        objective: Takes a solution, and returns a number, or a tuple that is compared in order.
            Any infinity is infeasible.
        start: The first solution, of any type.
        operators: Each is called as `operator(solution, rng)`, with a `numpy.random.Generator`. It
            returns a new solution, and leaves its argument as it was. Any may be `tunable`. Or a
            `Selector` of them, as the lab hands to a search: Ctrl-C is then raised again.
        seconds: The budget in time.
        steps: The budget in calls of operators. With both, the one that runs out first counts.
        seed: Fixes the result, if the budget is in `steps` alone.
        target: Stop at an objective that is this good.
        callback: Gets the result so far at each new best. If it returns True, the search stops.
        prior: As for `Selector`: your odds, a plan, or an earlier result's `selector`.
        chains: Whether a move may be judged after a descent that follows it.
        check: Whether to look, now and then, for an operator that changes its argument.
        progress: Whether to show a bar. By default it does on a terminal, unless given a selector.

    Examples:
        >>> moves = {"step": lambda x, rng: x + rng.choice([-1, 1])}
        >>> found = minimize(lambda x: (x - 7) ** 2, 0, moves, steps=500, seed=1)
        >>> int(found.solution)
        7
    """
    return _search("min", **locals())


def maximize(
    objective: Callable[[Any], Any],
    start: Any,
    operators: Operators | Selector,
    *,
    seconds: float | None = None,
    steps: int | None = None,
    seed: SupportsIndex | None = None,
    target: Any = None,
    callback: Callable[[Found], object] | None = None,
    prior: "Prior | None" = None,
    chains: bool = True,
    check: bool = True,
    progress: bool | None = None,
) -> Found:
    """As `minimize`, for the greatest objective. Any infinity is still infeasible."""
    return _search("max", **locals())


def _search(goal: str, objective: Any, start: Any, operators: Any, **options: Any) -> Found:
    if not callable(objective):
        raise TypeError("give the objective first, which is a function, and then a solution")
    seconds, steps = _budget(options["seconds"], options["steps"])
    is_lent = isinstance(operators, Selector)
    selector = _selector(goal, operators, options["seed"], options["prior"])
    bar = options["progress"]
    if bar is None:
        bar = not is_lent and sys.stderr is not None and sys.stderr.isatty()
    observer = Observer(
        objective, selector, goal, options["target"], options["callback"], bar, options["check"]
    )
    earlier = sum(row["uses"] for row in selector._rows()) if is_lent else 0
    rng = np.random.default_rng(derive_key(selector.seed, f"operators {earlier}"))
    loop = Loop(objective, selector, rng, observer, seconds, steps)
    try:
        if options["chains"]:
            loop.add_chains()
        observer.offer(start, value := objective(start), 0, 0.0)
        loop.run(start, value)
        found = observer.found(loop.steps, loop.seconds, observer.stopped_by or "budget")
        observer.check_best()
    except ChangedInPlace:
        raise
    except BaseException as error:
        if observer.best is None:
            raise
        interrupted = isinstance(error, KeyboardInterrupt)
        found = observer.found(loop.steps, loop.seconds, "interrupt" if interrupted else "error")
        _check_if_possible(observer)
        # Whoever lent the selector, such as a study, must not take half a run for a whole one.
        if is_lent or not interrupted:
            vars(error)["found"] = FoundBeforeError(**vars(found))
            error.add_note("The best solution so far is in this exception's attribute `found`.")
            raise
    finally:
        observer.hide()
        loop.remove_chains()
    return found


def _check_if_possible(observer: Observer) -> None:
    """The objective may be what has failed."""
    try:
        observer.check_best()
    except ChangedInPlace:
        raise
    except (Exception, KeyboardInterrupt):
        return


def _budget(seconds: Any, steps: Any) -> tuple[float, float]:
    if seconds is None and steps is None:
        raise TypeError("the search needs a budget: give seconds= or steps=")
    if not (
        seconds is None or (isinstance(seconds, numbers.Real) and 0 < float(seconds) < math.inf)
    ):
        raise ValueError(f"seconds must be a finite number above 0, not {seconds!r}")
    if isinstance(steps, float) and steps.is_integer():  # such as 1e6
        steps = int(steps)
    most_steps = math.inf if steps is None else whole("steps", steps)
    return math.inf if seconds is None else float(seconds), most_steps


def _selector(goal: str, operators: Any, seed: Any, prior: Any) -> Selector:
    if not isinstance(operators, Selector):
        selector = Selector(operators, goal=goal, seed=seed, prior=prior)
    elif prior is None:
        selector = operators
    else:
        raise TypeError("operators is a Selector: give the prior to that, when you make it")
    for name, operator in selector.operators.items():
        if not callable(operator):
            raise TypeError(f"the operator {name!r} is no function: give operator(solution, rng)")
    if seed is not None:
        selector.reseed(seed)
    return selector
