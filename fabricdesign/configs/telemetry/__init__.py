"""Telemetry: a gnmic config that gives every OS's counters the same names, and Prometheus alerts on those.

A path in a model does not prove that a switch serves it. The config and each OS's paths come from these sources:
- openconfig/gnmic 59775038: `pkg/config`, `pkg/formatters`, the Prometheus output, and the manual.
- SONiC: sonic-gnmi 5ec1c20b (`sonic_data_client`), sonic-swss (`portsorch.cpp`, `pfcactionhandler.cpp`), and "CMIS
  Diagnostic Monitoring Overview".
- Cumulus Linux: "gNMI Streaming" for 5.14, 5.15 and a later edition, and "What's New" for 5.15. Of 5.14's two PFC paths
  we use that of the main table, which later editions keep. The paths of 5.18 are assumed to be the same.
- EOS: aristanetworks/yang (the models and `pathreport.csv` of 4.36.1F), and aristanetworks/openmgmt.
- Junos: Juniper/telemetry (the sensors of 24.4R1-EVO), and Juniper's guidelines for gNMI subscriptions.
"""

from collections.abc import Iterator

from fabricdesign.configs.environment import config_environment
from fabricdesign.configs.telemetry.collector import collector_view
from fabricdesign.configs.telemetry.signals import SIGNALS, missing_signals
from fabricdesign.model import Design

__all__ = ["SIGNALS", "missing_signals", "telemetry_files"]


def telemetry_files(design: Design) -> Iterator[tuple[str, str]]:
    """Yield each file's name and text. There are none where no switch has a gNMI server."""
    collector = collector_view(design)
    if not collector.switches:
        return
    for name in ("gnmic.yaml", "alerts.yaml"):
        template = config_environment().get_template(f"telemetry/{name}.j2")
        yield name, template.render(collector=collector)
