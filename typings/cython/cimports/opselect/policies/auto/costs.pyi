from opselect.policies.auto.costs import *  # noqa: F403
