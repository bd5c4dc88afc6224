"""Chooses a module for every cage and a cable for every link, and lists what to buy."""

from fabricdesign.cabling.bom import bill_of_materials
from fabricdesign.cabling.media import choose_media
from fabricdesign.cabling.placement import place_switches

__all__ = ["bill_of_materials", "choose_media", "place_switches"]
