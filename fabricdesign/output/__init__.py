"""Writes results out: terminal text, JSON, CSV and xlsx."""
