from opselect.policies.base.quality import *  # noqa: F403
