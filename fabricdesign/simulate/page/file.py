"""The page as a file, which may replace only an earlier one."""

from fabricdesign.output.own_file import FileKind

PAGE_FILE = FileKind(noun="page of packets", start=b"<!DOCTYPE html>\n<!-- fabricdesign: packets -->")
