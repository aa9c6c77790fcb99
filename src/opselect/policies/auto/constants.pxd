cdef struct Numbers:
    double floor, calls_weight, patience, evidence, unseen, optimism, softness
    double prior_successes, size_variance, cost_exponent, tails
    double outlier, jackpot, least_noise, memory, prior_ticks
    double hazard, prior_changes, fading
    double news
