"""A field's check follows it into users' subclasses."""

from dataclasses import dataclass, field

import numpy as np
import pytest

from opselect import AdaptivePursuit


@dataclass(frozen=True)
class Faster(AdaptivePursuit):
    alpha: float = 0.5
    note: str = field(default="", metadata={"check": "the user's own"})


def test_a_field_with_a_new_default_keeps_its_check():
    assert type(Faster(alpha=np.float32(0.25)).alpha) is float
    with pytest.raises(ValueError, match="Faster: alpha must be a finite number above 0"):
        Faster(alpha=0)
