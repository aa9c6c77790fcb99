from opselect.policies.credited import *  # noqa: F403
