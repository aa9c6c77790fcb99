from opselect.policies.base.bandit import *  # noqa: F403
