"""Adaptive operator selection."""
