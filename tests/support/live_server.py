"""`fabricdesign serve` as a user starts it, on a free port of this machine, and its page in a browser."""

import http.client
import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

THREE_LINES = "gpus: 256  # today\noversubscription: 1:1\nlink_speed: 400G\n"


class LiveServer:
    def __init__(self, intent, process):
        self.intent = intent
        self.process = process
        self.url = re.search(r"http://\S+", process.stdout.readline())[0]
        self.port = int(self.url.strip("/").rpartition(":")[2])

    def request(self, method, path, body=None, headers=None):
        """Give the response, which is yet to be read."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        if isinstance(body, dict):
            body = json.dumps(body)
        connection.request(method, path, body, {"Content-Type": "application/json"} | (headers or {}))
        return connection.getresponse()

    def post(self, path, **body):
        """Give the last line of the answer."""
        return json.loads(self.request("POST", path, body).read().splitlines()[-1])


@contextmanager
def live_server(intent, *options):
    command = [sys.executable, "-m", "fabricdesign", "serve", str(intent), "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield LiveServer(intent, process)
        finally:
            process.send_signal(signal.SIGTERM)
            _, errors = process.communicate(timeout=60)
    assert errors == "Stopped by SIGTERM.\n"


def settled(page):
    """Wait until the page shows the review of its text."""
    page.wait_for_selector('#review[aria-busy="false"]')
