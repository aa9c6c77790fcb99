from opselect.policies.auto.priors import *  # noqa: F403
