"""Reads a YAML or JSON file into a strict pydantic model, with a line number and a fix for every error."""

from fabricdesign.files.documents import Document, Source, read_file, read_text
from fabricdesign.files.validation import Section, validate

__all__ = ["Document", "Section", "Source", "read_file", "read_text", "validate"]
