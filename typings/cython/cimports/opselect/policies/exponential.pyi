from opselect.policies.exponential import *  # noqa: F403
