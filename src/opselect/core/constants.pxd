cdef struct Numbers:
    double size_memory, largest_size, level_size, move_memory, least_worth, boldness
    double few_ties, few_gains
    double search_memory, few_losses, trend_memory, shrinking, frequent, blind, untold
    double prior_successes, noise_memory, outlier, cost_outlier, cost_memory, warm_calls
    double hazard, prior_changes, wary_hazard, alarm_weight, survives
    double optimism, wary_optimism, sharpness, wary_sharpness, floor, block
    double group_memory, head_start, k1, k2, k3, k4
