"""Real searches."""
