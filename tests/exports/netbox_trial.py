"""Imports a bundle into an EMPTY, throwaway NetBox and checks the result against the bundle's own tables.

Run it with NetBox's Python and configuration; it posts to the import pages without a web server:

    NETBOX_ROOT=... python tests/exports/netbox_trial.py BUNDLE

It passes on NetBox 4.1.8 and 4.4.10.
"""

import csv
import os
import re
import sys
from pathlib import Path

APPS = {"tenants": "tenancy", "vrfs": "ipam", "prefixes": "ipam", "ip-addresses": "ipam"}


def rows(bundle, table):
    return [row for path in bundle.glob(f"*{table}.csv") for row in csv.DictReader(path.read_text().splitlines())]


def load(bundle):
    from django.test import Client
    from users.models import User

    client = Client()
    client.force_login(User.objects.create(username="trial", is_superuser=True))
    for path in sorted((bundle / "exports/netbox").glob("[0-9]*")):
        kind = re.fullmatch(r"\d+-(.*?)(-\d+)?", path.stem)[1]
        form = {"import_method": "direct", "data": path.read_text("utf-8"), "format": "auto", "csv_delimiter": "auto"}
        response = client.post(f"/{APPS.get(kind, 'dcim')}/{kind}/import/", form)
        if response.status_code != 302:
            page = re.sub(r"\s+", " ", re.sub(r"<[^>]*>", " ", response.content.decode()))
            sys.exit(f"{path.name} was refused ({response.status_code}): {page[-1500:]}")
        print("imported", path.name, flush=True)


def link_mismatches(bundle):
    from dcim.models import Cable, Interface

    links = rows(bundle, "links")
    ports = {(port.device.name, port.name): port for port in Interface.objects.select_related("device")}
    if Cable.objects.count() != len(links):
        yield f"{Cable.objects.count()} cables for {len(links)} links"
    for link in links:
        for near, far in ("ab", "ba"):
            here, there = ((link[f"{end}_device"], link[f"{end}_port"]) for end in (near, far))
            port = ports[here]
            ip = link[f"{near}_ip"]
            if port.trace()[-1][2] != [ports[there]] or port.connected_endpoints != [ports[there]]:
                yield f"{here} does not trace to {there}"
            if port.speed != int(link["speed_gbps"]) * 10**6:
                yield f"{here} has the speed {port.speed}"
            # A management leaf's address is on its VLAN, not on the port.
            holders = [port] if near == "a" or ip.endswith("/31") else port.device.interfaces.filter(type="virtual")
            if ip and ip not in [str(assigned.address) for holder in holders for assigned in holder.ip_addresses.all()]:
                yield f"{here} lacks {ip}"


def device_mismatches(bundle):
    from dcim.models import Device

    devices = {device.name: device for device in Device.objects.all()}
    for row in rows(bundle, "devices"):
        device = devices[row["name"]]
        place = (device.rack.name, device.position, device.device_type.model)
        if place != (row["rack"], int(row["rack_unit"]), row["model"]):
            yield f"{device} is {place}"
    for path in (bundle / "exports/netbox").glob("*-ip-addresses*"):
        for row in csv.DictReader(path.read_text().splitlines()):
            device = devices[row["device"]]
            for flag, held in (("is_primary", device.primary_ip4), ("is_oob", device.oob_ip)):
                if row.get(flag) == "true" and (not held or str(held.address) != row["address"]):
                    yield f"{device} has {held} where {row['address']} {flag}"


def main(bundle):
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "netbox.settings")
    django.setup()
    from dcim.models import Site

    if Site.objects.exists():
        sys.exit("this NetBox is not empty")
    load(bundle)
    mismatches = [*link_mismatches(bundle), *device_mismatches(bundle)]
    print(*mismatches, f"{len(rows(bundle, 'links'))} links traced from both ends, {len(mismatches)} faults", sep="\n")
    return bool(mismatches)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
