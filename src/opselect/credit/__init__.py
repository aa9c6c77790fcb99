"""Credit schemes: each turns an operator's rewards into its value."""

__all__: list[str] = []
