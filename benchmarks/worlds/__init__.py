"""Artificial searches, in which the reward of each operator is drawn from a known law."""
