"""A mean with its standard error."""

from statistics import fmean, stdev


def mean_and_error(values):
    """Both as floats, ready to be two cells of a table."""
    values = [float(value) for value in values]
    return fmean(values), stdev(values) / len(values) ** 0.5
