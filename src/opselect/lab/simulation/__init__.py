"""Artificial searches, and the compiled loop that plays a policy on them."""
