from opselect.core.bound import *  # noqa: F403
