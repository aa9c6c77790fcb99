from opselect.rewards.course import *  # noqa: F403

RING: int
