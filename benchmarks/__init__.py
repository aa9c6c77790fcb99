"""The measurements behind every figure in the manual. README.md lists them."""
