from opselect.core.arguments import *  # noqa: F403
