cdef struct Stretch:  # One of a parameter's: see learner.py.
    double centre
    double narrowing  # The square of its width, as a part of the widest one's.
    double weight  # The fading credit of the successes whose mean the centre is.
    double successes, reward, cost  # Totals, for the next run.
