from opselect.policies.bandit import *  # noqa: F403
