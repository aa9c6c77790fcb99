"""OneMax and LeadingOnes, where the best mutation at each moment is known exactly."""

from opselect.problems.bits.search import LeadingOnes, OneMax

__all__ = ["LeadingOnes", "OneMax"]
