from opselect.core.parameter import *  # noqa: F403
