"""Measures: from the outcome of a step, or of a generation, to a reward."""
