cdef struct Numbers:
    double floor, calls_weight, patience, evidence, unseen, optimism, softness
    double prior_successes, size_variance, cost_exponent, tails
    double outlier, jackpot, least_noise, memory, prior_ticks
    double hazard, prior_changes, fading
    double news
    double switching, group_variance, group_size_variance, step_variance, elsewhere
    double group_memory
    double trust, run_variance, run_level_variance, phase_variance, run_memory, belief
    double shortfall
