"""The former place of `fabricdesign.configs.platforms.sonic`, kept until nothing imports it."""

from fabricdesign.configs.platforms.sonic import sonic_view

__all__ = ["sonic_view"]
