from opselect.policies.page_hinkley import *  # noqa: F403
