"""Chooses a module for every cage and a cable for every link, and lists what to buy."""

from fabricdesign.compiler.cabling.bom import bill_of_materials
from fabricdesign.compiler.cabling.media import choose_media

__all__ = ["bill_of_materials", "choose_media"]
