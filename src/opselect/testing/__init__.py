"""Checks that a policy stands what real searches do to a selector."""

from collections.abc import Iterable

from opselect.core.policy import Policy
from opselect.support.text import closest
from opselect.testing import copies, feedback, misuse, operators, rewards
from opselect.testing.trial import Failure, NotApplicable, Trial

__all__ = ["CASES", "check_policy"]

_CHECKS = {
    check.__name__: check
    for module in (rewards, feedback, operators, misuse, copies)
    for check in module.CHECKS
}
CASES = tuple(_CHECKS)
"""The names of the cases, in the order in which they run."""


def check_policy(policy: Policy, cases: Iterable[str] | None = None) -> dict[str, str]:
    """Put a policy through the hard cases. All seeds are fixed, so the verdict never varies.

    A policy that sets `adapts` or `follows_change` to False is not asked to do that. One with
    parameters other than its defaults need not suit every scale or number of operators. Quality
    is judged against the policy's own result on an easy problem: in a hard case the best operator
    must keep a third of its lead over an even share (60% in "scale").

    Args:
        policy: Any policy, your own included.
        cases: Which of `CASES` to run. By default, all.

    Returns:
        The cases of which some part could not apply to this policy, each with the reason.

    Raises:
        AssertionError: It names every case that failed, and what was seen.

    Examples:
        >>> from opselect import Uniform
        >>> check_policy(Uniform(), ["ties", "idle_operator"])
        {'idle_operator': 'the policy does not claim to follow change'}
    """
    if not isinstance(policy, Policy):
        raise TypeError(f"policy must be a policy object, such as Uniform(), not {policy!r}")
    chosen = CASES if cases is None else (cases,) if isinstance(cases, str) else tuple(cases)
    for case in chosen:
        if case not in CASES:
            raise ValueError(f"no case is called {case!r}; did you mean {closest(case, CASES)!r}?")
    trial = Trial(policy)
    failures, exemptions = [], {}
    cause = None
    for case in chosen:
        try:
            _CHECKS[case](trial)
        except NotApplicable as reason:
            exemptions[case] = str(reason)
        except Failure as seen:
            failures.append(f"{case}: {seen}")
        except Exception as error:
            failures.append(f"{case}: raised {type(error).__name__}: {error}")
            cause = cause or error
    if failures:
        heading = f"{policy!r} fails {len(failures)} of {len(chosen)} cases:"
        raise AssertionError("\n  ".join([heading, *failures])) from cause
    return exemptions
