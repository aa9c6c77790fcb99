"""An operator's parameters: their ranges, and how a value is learned. See docs/parameters.md."""
