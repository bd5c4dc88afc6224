"""Writes a bundle, whole or not at all."""

from fabricdesign.bundle.contents import bundle_files, manifest_head
from fabricdesign.bundle.swap import write_bundle

__all__ = ["bundle_files", "manifest_head", "write_bundle"]
