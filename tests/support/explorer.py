"""Uses report.html's search and paths as a reader would, and reads its panel of details back."""

import re

_READ_DETAILS = """() => {
    const texts = (parent, selector) => [...parent.querySelectorAll(selector)].map(each => each.textContent);
    const details = document.getElementById('details');
    return {
        problem: document.getElementById('explorer-problem').textContent,
        title: document.getElementById('details-title').textContent,
        notes: texts(details, '.note'),
        facts: [...details.querySelectorAll('dt')].map(name => [name.textContent, name.nextSibling.textContent]),
        rows: [...details.querySelectorAll('tbody tr')].map(row => texts(row, 'td')),
        states: [...details.querySelectorAll('.faceplate [data-state]')].map(port => port.dataset.state),
        fronts: [...details.querySelectorAll('.front')].map(front => front.title),
        planes: [...details.querySelectorAll('.hops')].map(plane =>
            [...plane.querySelectorAll('tbody tr')].slice(1).map(row =>
                [parseInt(row.cells[1].textContent.replace(',', '')), texts(row, '.names button')])),
        boxes: texts(document, '#topology .box.hit title'),
        lines: document.querySelectorAll('#topology path.hit').length,
        racks: [...document.querySelectorAll('#floor .hit')].map(rack => rack.dataset.rack),
    };
}"""
# One call into the browser asks many questions, since a call for each key would take minutes.
_ASK = f"""questions => questions.map(fields => {{
    const inputs = Object.entries(fields).map(([id, value]) => Object.assign(document.getElementById(id), {{value}}));
    inputs.at(-1).dispatchEvent(new KeyboardEvent('keydown', {{key: 'Enter', cancelable: true}}));
    return ({_READ_DETAILS})();
}})"""


def details(page):
    return page.evaluate(_READ_DETAILS)


def found(page, texts):
    """Search for each text, and give the details that it shows."""
    return page.evaluate(_ASK, [{"find": text} for text in texts])


def paths_shown(page, pairs):
    """Ask for the paths between each pair, and give the details that it shows."""
    return page.evaluate(_ASK, [{"paths-from": source, "paths-to": destination} for source, destination in pairs])


def replace_body(page, report, failed):
    """Show another report as the live review does. Parts that the reader fails are collected in `window.asked`."""
    page.evaluate(
        """([body, failed]) => {
            document.body = new DOMParser().parseFromString(body, 'text/html').body;
            window.asked ??= [];
            fabricExplorer.start({onFail: target => asked.push(target), failed});
        }""",
        [re.search(r"<body>.*", report, re.DOTALL)[0], failed],
    )
