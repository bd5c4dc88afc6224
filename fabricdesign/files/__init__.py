"""Reads users' files, with a place and a fix for every error: YAML and JSON documents, and CSV and xlsx tables."""

from fabricdesign.files.documents import Document, Source, read_file, read_text
from fabricdesign.files.validation import Section, validate

__all__ = ["Document", "Section", "Source", "read_file", "read_text", "validate"]
