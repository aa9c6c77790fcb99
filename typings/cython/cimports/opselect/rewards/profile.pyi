from opselect.rewards.profile import *  # noqa: F403

RING: int
