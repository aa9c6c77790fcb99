from opselect.core.drawing import *  # noqa: F403
