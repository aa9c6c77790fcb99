"""What the runs of a study show, as numbers. The reports put these into words and pictures."""
