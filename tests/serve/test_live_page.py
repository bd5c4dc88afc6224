"""The live review as a user meets it, in headless Chromium."""

import re
import zipfile
from collections import Counter

import pytest
import yaml
from support import ROOT
from support.live_server import THREE_LINES, live_server, settled

import fabricdesign

HOSTILE = '<img src=x onerror="throw 1"></script><b>\'&'


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with live_server(tmp_path_factory.mktemp("served") / "hall.yaml") as started:
        yield started


@pytest.fixture
def expect(page):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    return expect


@pytest.fixture
def live(server, page):
    """The page on a file of three lines. Whatever it asks for must come from the server."""
    server.intent.write_text(THREE_LINES)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(server.url)
    settled(page)
    yield page
    assert [url for url in requested if not url.removeprefix("blob:").startswith(server.url)] == []


def report(page):
    return page.frame_locator("#report")


def lede(page):
    return report(page).locator("header .lede")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def test_every_control_changes_the_text_and_the_report_and_saving_keeps_the_comments(live, server, expect):
    live.get_by_label("GPUs", exact=True).fill("512")
    expect(lede(live)).to_contain_text("512 GPUs in 64 x dgx-h100")
    live.get_by_label("Oversubscription").select_option("3:1")
    live.get_by_label("Link speed").select_option("800G")
    live.get_by_label("Server").select_option("dgx-b300")
    live.get_by_label("Transport").select_option("infiniband")
    live.get_by_label("Switch").select_option("q3400-ra")
    expect(report(live).locator("#topology")).to_contain_text("q3400-ra")
    expect(lede(live)).to_contain_text("dgx-b300, 800G each")
    assert server.intent.read_text() == THREE_LINES

    press(live, "Save")
    expect(live.locator("#saved-state")).to_have_text("Saved")
    assert server.intent.read_text() == (
        "gpus: 512  # today\noversubscription: 3:1\nlink_speed: 800G\n"
        "server: dgx-b300\ntransport: infiniband\nswitch: q3400-ra\n"
    )
    press(live, "Undo")
    expect(live.get_by_label("Switch")).to_have_value("")
    expect(live.locator("#saved-state")).to_have_text("Unsaved changes")


def test_an_error_shows_at_its_line_and_the_old_report_is_marked(live, expect):
    live.fill("#text", THREE_LINES.replace("400G", "400X"))
    expect(live.locator("#line-numbers .error")).to_have_text("3")
    expect(live.locator("#status")).to_have_text("No design: 1 error")
    expect(live.locator("#outdated")).to_contain_text("This report is of an earlier text")
    expect(live.locator("#download")).to_be_disabled()

    press(live, "line 3")
    for _ in "400X":
        live.keyboard.press("Delete")
    live.keyboard.type("200G")
    expect(lede(live)).to_contain_text("200G each")
    expect(live.locator("#outdated")).to_be_hidden()
    expect(live.locator("#line-numbers .error")).to_have_count(0)


def test_a_fix_is_applied_with_a_click(live, expect):
    live.fill("#text", THREE_LINES + "switch: sn5600\ntransport: infiniband  # they asked\nrouting: {mtu: 1500}\n")
    press(live, "Set transport: roce")
    report(live).get_by_role("button", name="Leave out routing").click()
    expect(live.locator("#status")).to_have_text("PASS: no findings")
    expect(live.locator("#text")).to_have_value(THREE_LINES + "switch: sn5600\ntransport: roce  # they asked\n")


def test_a_misspelled_key_is_renamed_with_a_click(live, expect):
    live.fill("#text", THREE_LINES + "trnsport: roce  # they asked\n")
    press(live, "Rename trnsport to transport")
    expect(live.locator("#text")).to_have_value(THREE_LINES + "transport: roce  # they asked\n")


def test_a_pinned_design_is_compared_with_the_next_and_can_be_returned_to(live, expect):
    press(live, "Pin to compare")
    press(live, "Twice the GPUs")
    expect(lede(live)).to_contain_text("512 GPUs")
    rows = [row.locator("th, td").all_text_contents() for row in live.locator("#compared tr").all()]
    table = {column[0]: column[1:] for column in zip(*rows, strict=True)}
    assert table["GPUs"] == ("256", "512", "+100%")
    # Half the GPUs, at 400G each.
    assert table["Bisection"] == ("51.2 Tb/s", "102.4 Tb/s", "+100%")
    assert table["Network cost"][0].startswith("about $")
    assert table[""][0] == "Pinned400G Ethernet, 1:1, rail-optimized, sn5600"
    assert "hashed ECMP" in table["Throughput"][0]
    expect(live.locator("#differences")).to_contain_text("gpus: 512")

    press(live, "Go back to it")
    expect(live.locator("#text")).to_have_value(THREE_LINES)


def test_a_change_of_throughput_is_given_in_points(live, expect):
    press(live, "Pin to compare")
    live.get_by_label("Oversubscription").select_option("3:1")
    expect(live.locator("#compared")).to_contain_text("points")
    rows = [row.locator("th, td").all_text_contents() for row in live.locator("#compared tr").all()]
    pinned, now, change = next(column[1:] for column in zip(*rows, strict=True) if column[0] == "Throughput")
    assert change == f"\N{MINUS SIGN}{int(pinned.partition('%')[0]) - int(now.partition('%')[0])} points"


def test_the_page_follows_the_file_and_the_files_that_it_names(live, server, expect):
    prices = server.intent.parent / "prices.csv"
    server.intent.write_text(THREE_LINES.replace("256", "128") + "prices: prices.csv\n")
    expect(live.locator("#messages")).to_contain_text("prices.csv")
    for price in ("21,111", "22,222"):
        prices.write_text(f'part,price\nsn5600,"{price}.00"\n')
        expect(report(live).locator("#bom")).to_contain_text(price)
    expect(live.locator("#saved-state")).to_have_text("Saved")


def test_an_outside_edit_and_an_unsaved_one_both_survive(live, server, expect):
    mine = THREE_LINES.replace("256", "128")
    theirs = THREE_LINES + "name: theirs\n"
    live.fill("#text", mine)
    server.intent.write_text(theirs)
    live.keyboard.press("Control+s")
    expect(live.locator("#outside-edit")).to_have_text("+ name: theirs")
    expect(live.locator("#save")).to_be_disabled()
    assert (server.intent.read_text(), live.input_value("#text")) == (theirs, mine)

    press(live, "Keep both")
    expect(live.locator("#conflict")).to_be_hidden()
    press(live, "Save")
    expect(live.locator("#saved-state")).to_have_text("Saved")
    assert server.intent.read_text() == mine + "name: theirs\n"


def test_one_history_holds_typing_and_controls_and_a_reload_keeps_the_text(live, expect):
    text = live.locator("#text")
    changed = THREE_LINES.replace("1:1", "2:1")
    live.get_by_label("Oversubscription").select_option("2:1")
    expect(text).to_have_value(changed)
    text.press("Control+End")
    live.keyboard.insert_text("# note")
    press(live, "Undo")
    expect(text).to_have_value(changed)
    text.press("Control+z")
    expect(text).to_have_value(THREE_LINES)
    text.press("Control+y")
    press(live, "Redo")
    expect(text).to_have_value(changed + "# note")

    live.on("dialog", lambda dialog: dialog.accept())
    live.reload()
    expect(text).to_have_value(changed + "# note")
    expect(live.locator("#saved-state")).to_have_text("Unsaved changes")


def test_the_keys_undo_and_redo_while_a_button_has_the_focus(live, expect):
    press(live, "Twice the GPUs")
    expect(live.locator("#text")).to_have_value(THREE_LINES.replace("256", "512"))
    live.keyboard.press("Control+z")
    expect(live.locator("#text")).to_have_value(THREE_LINES)
    live.keyboard.press("Control+Shift+z")
    expect(live.locator("#text")).to_have_value(THREE_LINES.replace("256", "512"))


def test_undo_in_a_field_of_the_form_loses_nothing(live, expect):
    text = live.locator("#text")
    gpus = live.get_by_label("GPUs", exact=True)
    text.press("Control+End")
    live.keyboard.insert_text("# note")
    gpus.press("End")
    gpus.press("Backspace")
    edited = THREE_LINES.replace("256", "25") + "# note"
    expect(text).to_have_value(edited)
    for _ in range(4):
        live.keyboard.press("Control+z")
    expect(text).to_have_value(THREE_LINES)
    expect(gpus).to_have_value("256")
    for _ in range(2):
        live.keyboard.press("Control+Shift+z")
    expect(text).to_have_value(edited)


def test_a_controls_edit_that_arrives_late_leaves_the_caret_where_the_user_types(live, expect):
    held = []
    live.route("**/edit", lambda route: held.append(route))
    live.get_by_label("GPUs", exact=True).fill("1024")
    live.locator("#text").press("Control+End")
    while not held:
        live.wait_for_timeout(20)
    held[0].continue_()
    changed = THREE_LINES.replace("256", "1024")
    expect(live.locator("#text")).to_have_value(changed)
    live.keyboard.type("# per Bob")
    expect(live.locator("#text")).to_have_value(changed + "# per Bob")


def test_a_server_that_has_gone_is_not_blamed_on_the_intent(live, server, expect):
    live.route("**/*", lambda route: route.abort())
    live.fill("#text", THREE_LINES + "# mine\n")
    expect(live.locator("#status")).to_have_text("No answer from the server")
    expect(live.locator("#trouble")).to_contain_text(f"--port {server.port}")
    with live.expect_download() as download:
        press(live, "Download my text")
    assert download.value.path().read_text() == THREE_LINES + "# mine\n"

    live.unroute("**/*")
    expect(live.locator("#status")).to_have_text("PASS: no findings")


def test_with_no_file_it_starts_from_the_three_lines_or_an_example(server, page, expect):
    server.intent.unlink(missing_ok=True)
    page.goto(server.url)
    expect(lede(page)).to_contain_text("1,024 GPUs")
    assert len(yaml.safe_load(page.input_value("#text"))) == 3
    page.get_by_label("Start from").select_option("inference-64")
    expect(lede(page)).to_contain_text("64 GPUs in")
    assert not server.intent.exists()
    press(page, "Save")
    expect(page.locator("#examples")).to_be_hidden()
    assert server.intent.read_bytes() == (ROOT / "designs/inference-64.yaml").read_bytes()


def test_the_bundle_is_that_of_the_unsaved_text(live):
    live.fill("#text", THREE_LINES.replace("256", "64") + "nos: cumulus\n")
    settled(live)
    with live.expect_download() as download:
        press(live, "Download bundle")
    assert download.value.suggested_filename == "hall-bundle.zip"
    with zipfile.ZipFile(download.value.path()) as archive:
        intent = yaml.safe_load(archive.read("hall-bundle/manifest.json"))["intent"]
    assert (intent["gpus"], intent["nos"]) == (64, "cumulus")


def test_a_switch_a_link_and_a_rack_are_failed_by_clicking_and_restored(live, expect):
    frame = report(live)
    frame.locator("#topology .box", has_text="spine001").click()
    frame.locator("#details-fail").click()
    expect(lede(live)).to_contain_text("Failed: spine001")
    # One of two spines is left.
    expect(live.locator("#failure-effect")).to_contain_text("0 GPUs cut off. Bisection 25.6 Tb/s, intact 51.2 Tb/s.")
    expect(live.locator("#line-numbers .error")).to_have_count(0)
    expect(frame.locator("#details-fail")).to_have_text("Restore")
    frame.locator("#details-fail").click()
    expect(lede(live)).not_to_contain_text("Failed")

    frame.locator("#floor svg g g", has_text="R01-01").first.click()
    frame.locator("#details-fail").click()
    expect(lede(live)).to_contain_text("R01-01")
    frame.locator("#find").fill("leaf002:Ethernet0")
    frame.locator("#find").press("Enter")
    frame.locator("#details-fail").click()
    expect(live.locator("#failed-parts button")).to_have_count(2)
    expect(lede(live)).to_contain_text("Ethernet0")

    press(live, "Restore all")
    expect(live.locator("#status")).to_have_text("PASS: no findings")
    expect(live.locator("#saved-state")).to_have_text("Saved")


def test_a_cable_fails_with_all_of_its_links(live, server, expect):
    network = fabricdesign.load(server.intent).gpu_network
    label, links = Counter(network.cable_labels()).most_common(1)[0]
    assert links > 1
    frame = report(live)
    frame.locator("#find").fill(label)
    frame.locator("#find").press("Enter")
    expect(frame.locator("#details-kicker")).to_have_text(f"Cable with {links} links, GPU network")
    frame.locator("#details-fail").click()
    expect(live.locator("#failure-effect")).to_contain_text(f"{links} links down")


def test_the_search_fields_do_not_cover_the_details(live, expect):
    live.set_viewport_size({"width": 1300, "height": 950})
    frame = report(live)
    frame.locator("#find").fill("leaf001")
    frame.locator("#find").press("Enter")
    is_on_top = frame.locator("#details-close").evaluate(
        """close => {
            const middle = item => item.getBoundingClientRect().top + item.offsetHeight / 2;
            const fields = document.getElementById("explorer");
            Object.assign(fields.style, { position: "fixed", left: 0, right: 0, top: 0, height: "100vh" });
            return document.elementFromPoint(close.getBoundingClientRect().left + 5, middle(close)) === close;
        }"""
    )
    assert is_on_top


def test_a_long_design_shows_progress_and_the_next_edit_cancels_it(live, expect):
    live.fill("#text", THREE_LINES.replace("256", "524288"))
    expect(live.locator("#status")).to_have_text(re.compile(r"Designing… [1-9] s"))
    live.fill("#text", THREE_LINES.replace("256", "128"))
    expect(lede(live)).to_contain_text("128 GPUs", timeout=60_000)


def test_it_works_by_keyboard_in_a_narrow_window(live, server, expect):
    def tab_to(element_id):
        for _ in range(25):
            live.keyboard.press("Tab")
            if live.evaluate("document.activeElement.id") == element_id:
                return
        pytest.fail(f"Tab does not reach {element_id}")

    live.set_viewport_size({"width": 360, "height": 700})
    tab_to("pin")
    live.keyboard.press("Enter")
    tab_to("halve")
    live.keyboard.press("Space")
    tab_to("speed")
    live.keyboard.press("ArrowUp")
    expect(lede(live)).to_contain_text(re.compile("128 GPUs .* 200G each"))
    assert live.evaluate("document.activeElement.id") == "speed"
    tab_to("text")
    live.keyboard.press("Control+s")
    expect(live.locator("#saved-state")).to_have_text("Saved")
    assert "link_speed: 200G" in server.intent.read_text()
    tab_to("report")

    for frame in live.frames:
        assert frame.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_users_text_stays_text(live, expect):
    press(live, "Pin to compare")
    waivers = [{"rule": "mtu", "reason": HOSTILE}]
    live.fill("#text", THREE_LINES + yaml.safe_dump({"routing": {"mtu": 1500}, "waivers": waivers}, width=200))
    expect(live.locator("#messages")).to_contain_text(HOSTILE)
    expect(report(live).locator("#findings")).to_contain_text(HOSTILE)
    expect(live.locator("#differences")).to_contain_text("<img src=x")
    live.fill("#text", THREE_LINES + yaml.safe_dump({"switch": HOSTILE}, width=200))
    expect(live.get_by_label("Switch")).to_have_value(HOSTILE)
    assert [frame.locator("img").count() for frame in live.frames] == [0, 0]
