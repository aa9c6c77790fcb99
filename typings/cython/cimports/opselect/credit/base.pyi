from opselect.credit.base import *  # noqa: F403
