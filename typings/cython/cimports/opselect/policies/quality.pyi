from opselect.policies.quality import *  # noqa: F403
