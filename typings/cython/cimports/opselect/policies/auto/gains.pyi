from opselect.policies.auto.gains import *  # noqa: F403
