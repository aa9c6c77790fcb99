from opselect.core.selector_base import *  # noqa: F403
