from opselect.policies.auto.phases import *  # noqa: F403

PHASES: int
