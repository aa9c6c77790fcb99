from opselect.policies.base.page_hinkley import *  # noqa: F403
