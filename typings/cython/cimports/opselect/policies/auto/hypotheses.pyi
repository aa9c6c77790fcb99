from opselect.policies.auto.hypotheses import *  # noqa: F403
