"""What several rules share. The rules themselves are in the package above, one a file."""
