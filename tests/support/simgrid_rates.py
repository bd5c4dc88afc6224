"""Asks SimGrid for flows' rates: capacities and paths in as JSON, rates out. Runs under the system's Python."""

import json
import sys

import simgrid

capacities, paths = json.load(sys.stdin)
# The plain max-min model, with nothing of TCP in it.
settings = "network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0"
engine = simgrid.Engine(["rates", "--log=root.thres:error", *(f"--cfg={setting}" for setting in settings)])
zone = simgrid.NetZone.create_full_zone("zone")
links = [simgrid.LinkInRoute(zone.create_link(f"link{n}", 1e6 * gbps)) for n, gbps in enumerate(capacities)]
hosts = [[zone.create_host(f"{end}{n}", 1.0) for end in ("from", "to")] for n in range(len(paths))]
for (source, destination), path in zip(hosts, paths, strict=True):
    zone.add_route(source.netpoint, destination.netpoint, None, None, [links[n] for n in path], False)
zone.seal()


def measure():
    """Start transfers too long to finish, and print how far each gets in its second second."""
    transfers = [simgrid.Comm.sendto_async(*ends, 10**11) for ends in hosts]
    samples = []
    for _ in range(2):
        simgrid.this_actor.sleep_for(1)
        samples.append([transfer.remaining for transfer in transfers])
    print(json.dumps([(before - after) / 1e6 for before, after in zip(*samples, strict=True)]))
    for transfer in transfers:
        transfer.cancel()


simgrid.Actor.create("measure", hosts[0][0], measure)
engine.run()
