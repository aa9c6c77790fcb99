"""One module for each name that `python -m benchmarks` takes.

Each has `measure(options)`, which returns a `Result`, and may have `add_options(parser)`.
"""
