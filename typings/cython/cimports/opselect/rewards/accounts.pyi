from opselect.rewards.accounts import *  # noqa: F403
