"""Text that is shown to people: in messages, terminals and reports."""

import difflib
from collections.abc import Iterable


def closest(word: str, options: Iterable[str]) -> str:
    """The option that is most like `word`."""
    folded = {option.lower(): option for option in options}
    return folded[difflib.get_close_matches(word.lower(), folded, n=1, cutoff=0.0)[0]]
