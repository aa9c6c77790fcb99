from opselect.rewards.reporting import name_of as name_of
