"""Real searches: problems, loops around a selector, and the suite that `splits.py` makes of them."""
