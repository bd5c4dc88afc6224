"""A design and its review, written out for people and for programs."""
