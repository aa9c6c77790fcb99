"""The tests behind every verdict."""
