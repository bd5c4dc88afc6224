"""Every fact about a switch operating system (NOS), from one YAML file for each in `data/`."""

from fabricdesign.nos.facts import ConfigFile, ConfigSupport, NosFacts
from fabricdesign.nos.loader import NosDataError, configured_nos_names, load_nos, nos_names, switch_nos

__all__ = [
    "ConfigFile",
    "ConfigSupport",
    "NosDataError",
    "NosFacts",
    "configured_nos_names",
    "load_nos",
    "nos_names",
    "switch_nos",
]
