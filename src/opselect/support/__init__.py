"""Small helpers that know nothing of selection: text for people, checks of arguments."""
