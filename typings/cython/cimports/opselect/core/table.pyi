from opselect.core.table import *  # noqa: F403
