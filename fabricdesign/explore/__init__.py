"""Alternatives to an intent, each built and reviewed in full, and the best trade-offs among them."""

from fabricdesign.explore.search import Exploration, explore
from fabricdesign.explore.space import Choice, Space
from fabricdesign.explore.trial import Candidate, Figures, try_choice

__all__ = ["Candidate", "Choice", "Exploration", "Figures", "Space", "explore", "try_choice"]
