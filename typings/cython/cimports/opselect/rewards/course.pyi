from opselect.rewards.course import *  # noqa: F403

SLOTS: int
SIZE_SLOTS: int
