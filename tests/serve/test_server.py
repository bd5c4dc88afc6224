"""The server as any program on this machine meets it."""

import io
import json
import socket
import zipfile
from pathlib import Path

import pytest
from support import run
from support.live_server import THREE_LINES, live_server

import fabricdesign
from fabricdesign.report.design_result import review_intent
from fabricdesign.report.html import report_html


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    intent = tmp_path_factory.mktemp("served") / "hall.yaml"
    intent.write_text(THREE_LINES)
    (intent.parent / "secret.txt").write_text("not for the page")
    with live_server(intent) as started:
        yield started


@pytest.mark.parametrize("fail", [[], ["spine001"]])
def test_the_report_is_that_of_the_command_line(server, fail):
    answer = server.post("/review", text=THREE_LINES, fail=fail)
    assert answer["design"]["report"] == report_html(review_intent(server.intent, fail=fail))


def test_a_failed_part_that_the_design_has_lost_is_passed_over(server):
    assert server.post("/review", text=THREE_LINES, fail=["spine099", "spine001"])["design"]["failed"] == ["spine001"]


@pytest.mark.slow
def test_the_bundle_is_that_of_the_command_line(server, tmp_path):
    assert run("build", server.intent, "-o", tmp_path / "built").exit_code == 0
    built = {file.relative_to(tmp_path / "built"): file for file in (tmp_path / "built").rglob("*") if file.is_file()}
    address = server.post("/bundle", text=THREE_LINES)["download"]
    with zipfile.ZipFile(io.BytesIO(server.request("GET", address).read())) as archive:
        packed = {
            Path(each.filename).relative_to("hall-bundle"): each for each in archive.filelist if not each.is_dir()
        }
        assert packed.keys() == built.keys()
        for name, entry in packed.items():
            assert archive.read(entry) == built[name].read_bytes()
            assert entry.external_attr >> 16 == built[name].stat().st_mode
        archive.extractall(tmp_path)
    assert fabricdesign.load(tmp_path / "hall-bundle").gpus == 256


def test_a_design_that_fails_gives_no_bundle(server):
    answer = server.post("/bundle", text=THREE_LINES + "requirements: {budget: 1000}\n")
    assert [message["advice"] for message in answer["messages"]] == ["fix: fix or waive its errors"]
    assert "download" not in answer


def test_files_are_found_beside_the_intent_and_their_errors_name_them(server):
    (server.intent.parent / "parts.yaml").write_text("\nswitchez: []\n")
    (message,) = server.post("/review", text=THREE_LINES + "catalog: parts.yaml\n")["messages"]
    assert (message["place"], message["line"]) == (f"{server.intent.parent / 'parts.yaml'}:2", None)


@pytest.mark.parametrize("text", ["", "- a\n", "gpus: [\n", "gpus: 8\n\x00", "42", "gpus: {a: b}\nswitch: [1]\n"])
def test_any_text_gets_an_error_with_its_line(server, text):
    answer = server.post("/review", text=text)
    assert answer["design"] is None
    assert all(message["line"] and "bug" not in message["text"] for message in answer["messages"])
    assert answer["messages"]


def test_a_long_design_ends_when_its_request_does(server):
    """If it went on, the second request would wait for a minute of work on half a million GPUs."""
    response = server.request("POST", "/review", {"text": THREE_LINES.replace("256", "524288")})
    steps = [json.loads(response.readline())["step"] for _ in range(4)]
    assert steps[-1] in ("starting", "designing")
    workers_before = children(server)
    response.close()
    assert server.post("/review", text=THREE_LINES)["design"]["passed"]
    assert workers_before - children(server)


def children(server):
    lists = Path(f"/proc/{server.process.pid}/task").glob("*/children")
    return {pid for each in lists for pid in each.read_text().split()}


@pytest.mark.parametrize("path", ["/", "/file", "/static/main.js"])
def test_other_host_names_are_refused(server, path):
    hosts = ("rebound.example", "127.0.0.1.rebound.example", "localhost:9", "127.0.0.1")
    assert [server.request("GET", path, headers={"Host": host}).status for host in hosts] == [400, 400, 200, 200]


@pytest.mark.parametrize("path", ["/save", "/merge", "/edit", "/review", "/bundle"])
@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Content-Length": "4000000"}, 413),
    ],
)
def test_cross_site_and_huge_writes_are_refused(server, path, headers, status):
    version = json.load(server.request("GET", "/file"))["version"]
    response = server.request("POST", path, {"text": "gpus: 8\n", "version": version}, headers)
    assert (response.status, response.getheader("Access-Control-Allow-Origin")) == (status, None)
    assert server.intent.read_text() == THREE_LINES


@pytest.mark.parametrize(
    "path",
    ["/secret.txt", "/static/../page.html.j2", "/static/%2e%2e/frame.html.j2", "/bundle/secret.txt", "/bundle/..%2Fa"],
)
def test_no_other_file_is_served(server, path):
    assert server.request("GET", path).status == 404


def test_an_example_is_named_and_is_no_path(server):
    assert server.request("GET", "/example?name=../templates/starter").status == 422


@pytest.mark.parametrize("body", ["", "[]", '{"text": 1}', '{"text": "\\ud800"}', '{"text": "", "path": "a"}'])
def test_a_malformed_request_is_refused(server, body):
    assert server.request("POST", "/review", body).status == 400


def test_it_listens_on_the_loopback_address_alone(server):
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    listening = [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{server.port:04X}")]
    assert listening == [f"0100007F:{server.port:04X}"]


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run("serve", tmp_path / "intent.yaml", "--port", port, "--no-browser")
    assert result.exit_code == 2
    assert f"--port: {port} can't be used: Address already in use\n  fix: choose another" in result.stderr


@pytest.mark.parametrize(
    ("name", "message"), [(".", "is a folder or a bundle"), ("no/intent.yaml", "is in a folder that does not exist")]
)
def test_what_has_no_text_to_edit_is_refused(tmp_path, name, message):
    result = run("serve", tmp_path / name, "--no-browser")
    assert (result.exit_code, message in result.stderr) == (2, True)
