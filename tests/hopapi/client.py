"""Calls /hop as a script would, on a real service or in this process, and builds what clients post."""

import base64
import gzip
import io
import json
import zipfile
from dataclasses import dataclass
from urllib.parse import urlencode

from lxml import etree

from tests.engine.support import xml
from tests.jobs.service import eventually


@dataclass
class Reply:
    status: int
    content: bytes
    headers: object

    @property
    def text(self):
        return self.content.decode()

    @property
    def xml(self):
        # Hop's client drops line breaks first.
        return etree.fromstring(self.content.replace(b"\n", b""))

    @property
    def json(self):
        return json.loads(self.content)

    def __getitem__(self, path):
        return self.xml.findtext(path)

    def all(self, path):
        return [element.text for element in self.xml.findall(path)]

    @property
    def log(self):
        return gzip.decompress(base64.b64decode(self["logging_string"][9:-3])).decode()

    @property
    def transform_errors(self):
        return sum(map(int, self.all("transform_status_list/transform_status/errors")))


class Hop:
    def __init__(self, send):
        self._send = send

    @classmethod
    def of_service(cls, service):
        def send(method, path, body, headers):
            response = service.request(method, path, body=body, headers={**service.headers, **headers})
            return Reply(response.status, response.data, response.headers)

        return cls(send)

    @classmethod
    def of_client(cls, client):
        def send(method, path, body, headers):
            content_type = headers.pop("Content-Type", "application/octet-stream")
            response = client.generic(method, path, body or b"", content_type, headers=headers)
            return Reply(response.status_code, response.content, response.headers)

        return cls(send)

    def __call__(self, servlet, body=None, /, *, method=None, headers=None, **query):
        """Asks for XML unless told `xml=None` or `json="Y"`."""
        query = query if "json" in query else {"xml": "Y", **query}
        path = f"/hop/{servlet}?{urlencode({name: value for name, value in query.items() if value is not None})}"
        return self._send(method or ("GET" if body is None else "POST"), path, body, dict(headers or {}))

    def ok(self, servlet, body=None, /, **query):
        reply = self(servlet, body, **query)
        assert (reply.status, reply["result"]) == (200, "OK"), reply.text
        return reply

    def register(self, definition, **settings):
        return self.ok(f"register{kind_of(definition).capitalize()}", configuration(definition, **settings))["id"]

    def start(self, definition, **settings):
        hop_id = self.register(definition, **settings)
        self.ok(f"start{kind_of(definition).capitalize()}", id=hop_id)
        return hop_id

    def status_when(self, words, hop_id, kind="pipeline", **query):
        def reached():
            reply = self(f"{kind}Status", id=hop_id, **query)
            return reply if reply["status_desc"].startswith(words) else None

        return eventually(reached)

    def run(self, definition, **settings):
        """The last status, with the result in full."""
        hop_id = self.start(definition, **settings)
        return self.status_when(("Finished", "Stopped"), hop_id, kind_of(definition), sendResult="Y")

    def listed(self):
        statuses = self("status").xml.xpath("*/pipeline-status | */workflow-status")
        return {each.findtext("id"): each.findtext("status_desc") for each in statuses}


def kind_of(definition):
    return "pipeline" if definition.startswith("<pipeline>") else "workflow"


def packed(content):
    return base64.encodebytes(gzip.compress(content)).decode()


def execution_configuration(kind, parameters=None, variables=None, run_configuration="local", **tags):
    def pairs(values):
        return [{"name": name, "value": value} for name, value in (values or {}).items()]

    given = {"parameters": {"parameter": pairs(parameters)}, "variables": {"variable": pairs(variables)}}
    return xml(f"{kind}_execution_configuration", {**given, "run_configuration": run_configuration, **tags})


def configuration(definition, metadata=None, **settings):
    kind = kind_of(definition)
    metastore = xml("metastore_json", packed(json.dumps(metadata).encode())) if metadata is not None else ""
    parts = definition + execution_configuration(kind, **settings) + metastore
    return f"<{kind}_configuration>{parts}</{kind}_configuration>".encode()


def package(entries, kind="pipeline", **settings):
    content = io.BytesIO()
    extras = {
        f"__{kind}_execution_configuration__.xml": execution_configuration(kind, **settings),
        "metadata.json": "{}",
    }
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, entry in (extras | entries).items():
            archive.writestr(name, entry)
    return content.getvalue()
