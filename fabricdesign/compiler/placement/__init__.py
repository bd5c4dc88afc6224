"""Moves switches to the rack slots where their links cost least."""
