from opselect.policies.auto.jackpots import *  # noqa: F403
