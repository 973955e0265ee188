"""`kb serve` as a process of its own."""

import http.client
import json
from urllib.parse import urlencode, urlsplit

from processes import started

IMPATIENT = (
    "from kb.store import database; database.RETRY_SECONDS = 1\nfrom kb.commands.app import main; main()"
)


class Workbench:
    def __init__(self, port=0):
        self.process = started("serve", "--no-browser", "--port", port, script=IMPATIENT, stderr=None)
        self.address = self.process.stdout.readline().strip()
        parts = urlsplit(self.address)
        self.port, self.token = parts.port, parts.query.removeprefix("token=")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def at(self, path, **parameters):
        return f"http://127.0.0.1:{self.port}{path}?{urlencode({'token': self.token} | parameters)}"

    def ask(self, method, path, body=None, headers=None, **parameters):
        """The status and the text."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        content = body if isinstance(body, bytes | None) else json.dumps(body)
        connection.request(
            method, self.at(path, **parameters).split(str(self.port), 1)[1], content, headers or {}
        )
        with connection.getresponse() as response:
            return response.status, response.read().decode(errors="replace")
