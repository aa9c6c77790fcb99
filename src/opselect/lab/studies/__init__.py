"""Carries out the runs of `compare` and `tune`, and keeps them on disk."""
