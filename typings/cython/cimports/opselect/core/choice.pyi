from opselect.core.choice import *  # noqa: F403
