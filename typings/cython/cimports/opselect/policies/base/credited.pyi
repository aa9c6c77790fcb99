from opselect.policies.base.credited import *  # noqa: F403
