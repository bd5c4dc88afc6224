"""Checks the cabling that was discovered against the design."""
