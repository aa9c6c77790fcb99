from opselect.credit.window import *  # noqa: F403
