"""What Python and Numba raise for each status of opselect.h, and its message."""

from opselect.core.choice import UnknownChoice

# In the header's order, from status 1.
C_ERRORS = (
    (ValueError, "reward must be finite and at least 0: pass 0 for a failure, or use report"),
    (ValueError, "cost must be finite and at least 0: pass the time or work that the step took"),
    (ValueError, "give two numbers, or two tuples of 1 to 16 that are as long as the earlier ones"),
    (ValueError, "this policy ranks by fitness: use report, which gives it one"),
    (ValueError, "allowed leaves no operator to choose: allow at least one that was not removed"),
    (UnknownChoice, "the choice is not pending here: answer it once, on the selector that made it"),
    (KeyError, "the choice's operator has no range of that name: look at choice.index first"),
    (TypeError, "compiled code reads only numbers that a float holds: give the Categorical those"),
    (RuntimeError, "another thread is using this selector: give each thread one of its own"),
    (RuntimeError, "the selector has gone back to Python: pass or open it anew for each call"),
    (MemoryError, "there is no memory for another choice: answer those that are pending"),
    (RuntimeError, "the selector's watcher was interrupted, or raised what is printed above"),
    (ValueError, "a pointer is NULL, as only allowed or a label may be: check what open returned"),
    (ValueError, "the selector was made with the other goal: give the goal in one place"),
    (
        ValueError,
        "context: leave out a feature that is NaN, write text in UTF-8, "
        "and keep to 32 features, those of the prior included",
    ),
    (TypeError, "context: a feature had the other kind, here or in the prior: keep to one kind"),
)
# Numba finds three more faults before it calls C.
ERRORS = (
    *C_ERRORS,
    (ValueError, "allowed needs one boolean for each operator, removed ones included"),
    (ValueError, 'goal must be "min" or "max"'),
    (TypeError, "accepted must be True or False: say whether the search goes on from the child"),
)
BAD_MASK, BAD_GOAL, BAD_VERDICT = range(len(C_ERRORS) + 1, len(ERRORS) + 1)
