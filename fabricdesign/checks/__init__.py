"""The review: named rules, each a pure function whose docstring is its manual page."""

from fabricdesign.checks.design_review import RULES, Review, review

__all__ = ["RULES", "Review", "review"]
