"""A whole search: `minimize` and `maximize`."""
