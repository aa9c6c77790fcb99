"""Counts a search's calls. A run copies its closure, but not an imported module such as this."""

CALLS = []


def count(call=None):
    """Note a call, and give the number of those before it. It also stands in for a clock."""
    CALLS.append(call)
    return len(CALLS) - 1


def stopping_after(calls, search, error=RuntimeError):
    """The same search, which raises once it has been called so often."""
    last = len(CALLS) + calls

    def stopping(*arguments):
        if count() >= last:
            raise error
        return search(*arguments)

    return stopping
