"""A *lead* is how much better a contender ends than a rival, in standard deviations of a run.

    lead = (the rival's mean score − the contender's) / sd,   clipped to ±3

The variance behind sd is the mean of those of the contender, `Uniform` and `EqualBudget`. A mean
lead is taken over the searches of each kind, and then over the kinds.
"""

from collections import Counter

import numpy as np

from benchmarks.support.suite import kind_of

LARGEST = 3.0
RESAMPLES = 400


def spread(own, rivals):
    """The standard deviation of a run. Here and in `lead`, runs lie along the last axis."""
    samples = own, rivals["Uniform"], rivals["EqualBudget"]
    return np.sqrt(sum(each.var(axis=-1, ddof=1) for each in samples) / len(samples))


def lead(own, rivals, name):
    """Over the rival of this name."""
    gap = rivals[name].mean(axis=-1) - own.mean(axis=-1)
    return np.clip(gap / np.maximum(spread(own, rivals), 1e-300), -LARGEST, LARGEST)


def plain_lead(own, rival):
    """With no baselines at hand: in the pooled standard deviation of just these two."""
    deviation = np.sqrt((own.var(ddof=1) + rival.var(ddof=1)) / 2)
    return np.clip((rival.mean() - own.mean()) / max(deviation, 1e-300), -LARGEST, LARGEST)


def mean_over_kinds(values):
    """Of a mapping from the searches' keys."""
    sizes = Counter(map(kind_of, values))
    return sum(value / sizes[kind_of(key)] for key, value in values.items()) / len(sizes)


def mean_lead(found, rivals, name):
    """Over the searches that have this rival, with its standard error from resampling the runs."""
    generator = np.random.default_rng(0)

    def resampled(scores):
        return generator.choice(scores, (RESAMPLES, len(scores)))

    leads, samples = {}, {}
    for key, own in found.items():
        if name in rivals[key]:
            leads[key] = lead(own, rivals[key], name)
            others = {label: resampled(scores) for label, scores in rivals[key].items()}
            samples[key] = lead(resampled(own), others, name)
    return mean_over_kinds(leads), mean_over_kinds(samples).std()
