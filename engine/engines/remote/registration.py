"""Posts a run's definition, variables and metadata to a server."""

import io
import json
import zipfile
from collections.abc import Mapping

from lxml import etree

from engine.definitions.job_dates import dates_among
from engine.definitions.node import Node
from engine.definitions.parsing import Definition
from engine.engines.remote.configuration import RemoteEngine
from engine.engines.remote.export import Export, under_own_name
from engine.engines.remote.needs import Needs
from engine.engines.remote.results import file_tags, result_row_tags
from engine.engines.remote.server import HopServer
from engine.engines.remote.wire import (
    CALLERS,
    DECLARATION,
    EXPORTED_METADATA,
    NOT_IN_XML,
    configuration_entry,
    pack,
    result_tags,
    to_xml,
)
from engine.errors import HopError
from engine.runtime.execution import Execution

# These describe this machine or this very run, and the server has its own.
_KEPT_BACK = (
    *("java.", "javax.", "sun.", "user.", "os.", "file.", "line.", "path.separator", "Internal."),
    *("HOP_CONFIG_FOLDER", "HOP_METADATA_FOLDER", "HOP_AUDIT_FOLDER", "HOP_VERSION"),
)


def register(run: Execution, definition: Definition, engine: RemoteEngine, server: HopServer) -> Node:
    """Returns the server's `<webresult>`."""
    needs = Needs(run, definition, run.variables.resolve(engine.run_configuration))
    kind, configuration, metadata = run.kind, _configuration(run, engine, needs.variables), needs.metadata
    needs.tell(run.log)
    if not engine.exports:
        content = etree.tostring(under_own_name(definition), encoding="unicode")
        metastore = to_xml("metastore_json", pack(json.dumps(metadata).encode()))
        body = f"<{kind}_configuration>{content}\n{configuration}{metastore}</{kind}_configuration>"
        return server.command(f"register{kind.capitalize()}", body.encode())
    export = Export(run.context, run.variables, engine.source_folder, engine.target_folder)
    main = export.add(definition)
    metadata = {key: [export.add_metadata(each) for each in documents] for key, documents in metadata.items()}
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, entry in export.entries.items():
            archive.writestr(name, entry)
        archive.writestr(configuration_entry(kind), DECLARATION + configuration)
        archive.writestr(EXPORTED_METADATA, json.dumps(metadata))
    return server.command("registerPackage", package.getvalue(), type=kind, load=main)


def _configuration(run: Execution, engine: RemoteEngine, needed: Mapping[str, str]) -> str:
    variables = {name: value for name, value in needed.items() if not name.startswith(_KEPT_BACK)}
    variables |= dates_among(run.variables)
    if callers := run.lineage()[-1].variables.get(CALLERS):
        variables[CALLERS] = callers
    declared = (parameter.name for parameter in run.properties.parameters)
    previous = run.call.previous
    tags = {
        "parameters": {"parameter": [{"name": name, "value": run.variables.get(name)} for name in declared]},
        "variables": {"variable": [{"name": name, "value": value} for name, value in variables.items()]},
        "log_level": run.log.level.value,
        "start_copy_name": run.call.start_action or [],
        "run_configuration": run.variables.resolve(engine.run_configuration),
        "result": {
            **result_tags(previous.summary()),
            "result-file": file_tags(previous),
            "result-rows": result_row_tags(previous, for_hop=True),
        },
    }
    text = to_xml(f"{run.kind}_execution_configuration", tags)
    if found := NOT_IN_XML.search(text):
        raise HopError(f"A variable or a result row holds the character U+{ord(found[0]):04X}, which XML cannot carry")
    return text
