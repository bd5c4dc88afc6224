"""The former place of `fabricdesign.configs.platforms.sonic.skus`, kept until nothing imports it."""

from fabricdesign.configs.platforms.sonic.skus import breakout_for

__all__ = ["breakout_for"]
