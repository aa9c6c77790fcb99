from opselect.core.stream import *  # noqa: F403
