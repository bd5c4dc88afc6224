"""A review, written out for people and for programs.

`result.py` is the type that every review has, and `design_result.py` fills it in for a design. Each topic, such as
bisection or power, has a module with its part of the result and its wording. `terminal.py`, `ci/` and `html/` show it.
"""
