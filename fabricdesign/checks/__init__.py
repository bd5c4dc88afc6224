"""The review: named rules, each a pure function whose docstring is its manual page."""

from fabricdesign.checks.reviewing import RULES, Review, review

__all__ = ["RULES", "Review", "review"]
