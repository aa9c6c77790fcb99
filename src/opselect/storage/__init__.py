"""Selectors and policies as text and as pickles, and the migrations that open old ones."""
