from opselect.core.kernel import *  # noqa: F403
