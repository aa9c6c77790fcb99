from opselect.policies.ucb1 import *  # noqa: F403
