from opselect.policies.base.exponential import *  # noqa: F403
