"""Checks a reseller's quote against the design's bill of materials."""
