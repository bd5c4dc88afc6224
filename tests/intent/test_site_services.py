"""The site's servers and admins as people type them, and the rules on them."""

import json
from ipaddress import IPv4Address

import pytest
from support import design

import fabricdesign

# Public keys from ssh-keygen, whose private halves were not kept.
ED25519 = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILscXUAWkEwgpkGs/Z7+gxUWwYhEqnwS5Vo7DdYvSNhl"
RSA = (
    "ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQDbXa33P2f1OHR3ANKpfnbck2D09xozoF/F3Z9hYS2DzsVlqaUZq/gksV8+b+J8"
    "nW47PEM4NO0DxBO0geDdfZ8k2W+rbBk7bEIIHeUMqLhuYi2mI5KbIWwFyyqt09h8VVRW/aUuv3Eh1NR6jU1T7eimf6FQcs+G0PPE"
    "WG4Dt3VwUaiItAGpG67KoVfvYLkxe4xAKSGp6z6CH3Qar4GEyqkx4Z+Z2oA1KSlsmbmoqTeOuwE6iHf6Ns4izxuukJ+yFCtGJtpT"
    "GTgjYEPvtV6yNjed3ZunK1c+t+3+rtCnCRxXTCUpt/G+EjQumLTvnwjIM/XnClguHoc7bIhbOVNWFToB"
)
ECDSA = (
    "ecdsa-sha2-nistp256 AAAAE2VjZHNhLXNoYTItbmlzdHAyNTYAAAAIbmlzdHAyNTYAAABBBCaLVvmc91yrkAb/WJVFq6Iexnyh"
    "w2aSQRcXk/q4QmUZIb8a/ET5tWIl1QnMLlVjSNC9vBo7Hk/2nGWnAI5r8Nk="
)


def site_of(**site):
    return design(gpus=16, site=site).intent.site


def admin(keys, name="netops"):
    return {"admins": [{"name": name, "ssh_keys": keys}]}


def found(rule, **keys):
    return [finding for finding in fabricdesign.review(design(**{"gpus": 16} | keys)).findings if finding.rule == rule]


@pytest.mark.parametrize(
    "typed",
    [
        ["10.9.0.5", "ntp.example.com"],
        "10.9.0.5, NTP.example.com.",
        "10.9.0.5 ntp.example.com",
        ["10.9.0.5", "ntp.example.com", "10.9.0.5"],
    ],
)
def test_servers_read_alike_however_they_are_listed(typed):
    assert site_of(ntp=typed).ntp == ("10.9.0.5", "ntp.example.com")


@pytest.mark.parametrize(
    "typed",
    [
        [ED25519, RSA, ECDSA],
        [f"{ED25519} ops@bastion", f'{RSA} "; $(reboot) `id`', f"  {ECDSA}\r\n"],
        f"# laptop\n{ED25519}\n\n{RSA}\n{ECDSA}\n",
    ],
)
def test_keys_read_alike_and_lose_their_comments(typed):
    assert [key.line for key in site_of(**admin(typed)).admins[0].ssh_keys] == [ED25519, RSA, ECDSA]


def test_the_keys_read_back_from_a_manifest():
    site = site_of(ntp="10.9.0.5", dns="10.9.0.6", syslog="logs", **admin(RSA))
    assert site_of(**json.loads(site.model_dump_json(exclude_unset=True))) == site


@pytest.mark.parametrize(
    ("site", "said"),
    [
        ({"dns": "ns.example.com"}, "not an IPv4 address"),
        ({"dns": "10.0.9.1 10.0.9.2 10.0.9.3 10.0.9.4"}, "at most 3"),
        ({"ntp": "10.9.0.256"}, "not an IPv4 address"),
        ({"ntp": "2001:db8::1"}, "IPv6"),
        ({"ntp": "127.0.0.1"}, "no server's address"),
        ({"ntp": "169.254.0.1"}, "no server's address"),
        ({"ntp": "LocalHost"}, "each switch itself"),
        ({"ntp": "172.20.1.1l"}, "mistyped IPv4 address"),
        ({"ntp": "l72.20.1.11"}, "mistyped IPv4 address"),
        ({"syslog": "172.2O.1.l1"}, "mistyped IPv4 address"),
        ({"npt": "172.20.1.11"}, "did you mean ntp"),
        ({"syslog": "10.9.0.5:514"}, "no port"),
        ({"syslog": "logs;reboot"}, "nor a host name"),
        (admin(ED25519, name="root"), "the switch's own system"),
        (admin(ED25519, name="Net Ops"), "can't name a user"),
        (admin([]), "0 keys"),
        (admin(ED25519[:-4]), "it was cut"),
        (admin(f"{RSA[:80]} {RSA[80:]}"), "broken over lines"),
        (admin(ED25519.replace("ssh-ed25519", "ssh-rsa")), "not a whole ssh-rsa key"),
        (admin(f"{ED25519} {ECDSA}"), "two keys on one line"),
        (admin(f'from="10.0.0.0/8" {ED25519}'), "options before the key"),
        (admin("~/.ssh/id_ed25519.pub"), "paste the one line"),
        ({"admins": admin(ED25519)["admins"] * 2}, "listed twice"),
    ],
)
def test_a_bad_value_is_refused_with_its_key(site, said):
    with pytest.raises(fabricdesign.IntentError, match=said) as raised:
        site_of(**site)
    assert raised.value.problems[0].key[:2] == ("site", *site)


@pytest.mark.parametrize("secret", ["hunter2", "-----BEGIN OPENSSH PRIVATE KEY-----\nhunter2\n"])
def test_a_secret_in_place_of_a_key_is_not_repeated(secret):
    with pytest.raises(fabricdesign.IntentError) as raised:
        site_of(**admin(secret))
    assert "hunter2" not in str(raised.value)


def test_switches_that_nobody_could_log_in_to_are_noted():
    locked_out, factory_account = found("switch-login", switch="7060x6-64pe", management=True)
    assert set(locked_out.devices) == {"leaf001"}
    assert "oob-leaf001" in factory_account.devices
    assert found("switch-login", switch="qfx5240-64od")
    assert found("switch-login", site={"ntp": "192.0.2.123"})
    assert not found("switch-login", switch="7060x6-64pe", management=True, site=admin(ED25519))
    assert not found("switch-login", transport="infiniband", site={"ntp": "192.0.2.123"})


def test_a_server_by_name_needs_dns():
    assert found("site-servers", site={"ntp": "ntp.example.com"})
    assert not found("site-servers", site={"ntp": "ntp.example.com", "dns": "192.0.2.53"})


def test_a_server_may_not_have_a_switch_s_address():
    built = design(gpus=16)
    loopback = int(built.gpu_network.routing.routers.loopback[built.fabric.index("leaf001")])
    (warning,) = found("site-servers", site={"syslog": ".".join(map(str, loopback.to_bytes(4)))})
    assert "leaf001" in warning.message


def test_names_with_numbers_are_names():
    names = ("0.pool.ntp.org", "ntp1", "1.ntp.lan", "10.1.0.5.example.com")
    assert site_of(ntp=list(names)).ntp == names


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("address", "severity", "said"),
    [
        ("10.200.0.53", "warning", "GPU servers send all of 10.128.0.0/9"),
        ("10.128.0.1", "warning", "gives to server0001"),
        ("10.8.0.2", "warning", "the design gives to"),
        ("10.8.0.60", "warning", "oob-leaf001 takes all of 10.8.0.0/26"),
        ("10.32.0.60", "warning", "fe-leaf001 takes all of"),
        ("10.7.255.250", "warning", "gives to oob-leaf001"),
        ("10.100.0.53", "note", "lies in the pool 10.64.0.0/10"),
    ],
)
def test_a_server_inside_a_pool(address, severity, said):
    keys = {"site": {"dns": address}, "frontend": True, "management": True}
    (finding,) = found("site-servers", **keys)
    assert finding.severity == severity and said in finding.message and "addressing.prefix" in finding.fix


def test_the_prefix_moves_the_design_off_the_sites_servers():
    assert not found("site-servers", site={"dns": "10.200.0.53"}, addressing={"prefix": "100.64.0.0/12"})


def test_the_sites_routers_and_the_provisioning_server_may_serve_time():
    keys = {"frontend": {"border": {}}, "management": True}
    frontend = design(gpus=16, **keys).networks["frontend"]
    (border_ip, _) = frontend.routing.links.a_ip[frontend.fabric.links.a == frontend.fabric.index("border1")]
    servers = ["10.7.255.251", "10.7.255.253", str(IPv4Address(int(border_ip)))]
    assert not found("site-servers", site={"ntp": servers}, **keys)


@pytest.mark.parametrize(
    ("provisioning", "severity"),
    [
        ({"server": "10.128.0.1"}, "warning"),
        ({"url": "http://10.8.0.60/a"}, "warning"),
        # Only management ports fetch from it, and they have no route into the GPU fabric.
        ({"server": "10.200.0.5", "url": "http://10.200.0.5"}, "note"),
    ],
)
def test_a_provisioning_server_inside_a_pool(provisioning, severity):
    (finding,) = found("site-servers", management={"provisioning": provisioning})
    assert finding.severity == severity and finding.key[:2] == ("management", "provisioning")


def test_infiniband_switches_are_noted_to_get_no_site_settings():
    site = {"ntp": "192.0.2.123", **admin(ED25519)}
    (note,) = found("site-settings", transport="infiniband", management=True, site=site)
    assert list(note.devices) == ["leaf001"] and "site.admins, site.ntp" in note.message
    assert not found("site-settings", transport="infiniband", management=True)
    assert not found("site-settings", site=site)
