cdef struct Numbers:
    double size_memory, largest_size, move_memory, least_worth, boldness, few_ties, few_gains
    double search_memory
    double few_losses, trend_memory, shrinking, frequent, blind, untold, prior_successes
    double memory, noise_memory, outlier, cost_outlier, cost_memory, hazard, prior_changes
    double wary_hazard, alarm_weight, survives, calls_weight, optimism, wary_optimism
    double sharpness, wary_sharpness, floor, block, group_memory, head_start
