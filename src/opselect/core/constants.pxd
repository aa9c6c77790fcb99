cdef struct Numbers:
    double size_memory, largest_size, level_size, move_memory, least_worth, boldness
    double few_ties, few_gains, drying
    double search_memory, few_losses, trend_memory, shrinking, frequent, blind, untold
    double prior_successes, noise_memory, outlier, cost_outlier, cost_memory, warm_calls
    double hazard, prior_changes, wary_hazard, alarm_weight, survives
    double optimism, wary_optimism, sharpness, wary_sharpness, refuted, floor, block
    double widest_share, width_memory, widening, centre_memory
    double least_evidence, unit_memory, group_hazard, surest, head_start
