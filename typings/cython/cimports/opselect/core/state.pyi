from opselect.core.state import *  # noqa: F403
