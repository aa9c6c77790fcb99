"""Real searches: problems, loops around a selector, and the suite of `splits.py`."""
