"""What we save, for every type, opens in Apache Hop, means there what it means here, and runs."""

import dataclasses
import getpass
import json
import shutil
import zipfile
from enum import Enum
from typing import get_args, get_origin

import openpyxl
import polars as pl
import pytest

from engine.api import Pipeline, Workflow
from engine.definitions.document import Note, Properties
from engine.definitions.hop_tags import LACKING_CHOICES
from engine.definitions.options import declared_options, new_options
from engine.definitions.parsing import parse_definition
from engine.definitions.passwords import reveal_password
from engine.definitions.pipeline import ErrorHandling
from engine.definitions.variables import Variables
from engine.definitions.writing import write_definition
from engine.runtime.participant import options_class
from engine.runtime.registry import class_of, options_of
from tests.engine.connectors.databases.fixtures import postgresql  # noqa: F401
from tests.engine.definitions import uses
from tests.engine.definitions.hop_at_hand import HopFailed, hop_at_hand
from tests.engine.definitions.not_in_hop import NOT_IN_HOP
from tests.engine.definitions.samples import every_type, filled, holding, turns
from tests.engine.support import save_metadata
from tests.hopapi.real_hop import HOP_HOME, needs_hop
from tests.servers.git import running_sshd
from tests.servers.sftp import own_keys, user_key
from tests.servers.smtp import smtp_server
from tests.servers.web import web_server

ONLY_IN_LATER_HOPS = ("DataSetOutput", "MultiMapping")
TYPES = [
    pytest.param(role, plugin_id, cls, id=f"{role}-{plugin_id}")
    for role, plugin_id, cls in (every_type() if HOP_HOME else ())
    if plugin_id not in ONLY_IN_LATER_HOPS
]
USES = {"transform": uses.TRANSFORMS, "action": uses.ACTIONS}
RUNS = [
    pytest.param(role, plugin_id, use, id=f"{role}-{plugin_id}{more}")
    for role, by_type, more in [
        *((role, USES[role], "") for role in USES),
        ("transform", uses.FROM_A_FIELD, "-by-field"),
    ]
    for plugin_id, use in by_type.items()
    if HOP_HOME and plugin_id not in ONLY_IN_LATER_HOPS
]
XSL = """<x:stylesheet version="1.0" xmlns:x="http://www.w3.org/1999/XSL/Transform"><x:output method="text"/>
</x:stylesheet>"""
FILES = {
    "a.txt": "id,name\n1,a\n",
    "a.json": '[{"a": "b"}]',
    "a.yaml": "a: b",
    "a.properties": "a=b",
    "a.xml": "<a>b</a>",
    "a.dtd": "<!ELEMENT a (#PCDATA)>",
    "a.xsd": '<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="a" type="string"/></schema>',
    "a.xsl": XSL,
    "set.csv": "label\nb\n",
}
TABLES = """DROP TABLE IF EXISTS people, dimension;
CREATE TABLE people (id bigint, name text); INSERT INTO people VALUES (1, 'old');
CREATE TABLE dimension (tk bigint, version int, since timestamp, until timestamp, id bigint, name text)"""


@pytest.fixture(scope="module")
def hop(tmp_path_factory):
    with hop_at_hand(tmp_path_factory.mktemp("hop")) as ask:
        yield ask


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """Variables that lead to them."""
    folder = tmp_path_factory.mktemp("ssh")
    user_key().write_private_key_file(key := str(folder / "ecdsa"))
    # What both Hop's clients and ours speak.
    sshd = running_sshd(folder, HostKey=key, KexAlgorithms="ecdh-sha2-nistp256", Subsystem="sftp internal-sftp")
    with web_server() as web, smtp_server() as smtp, own_keys(), sshd as ssh:
        (folder / "client.pub").write_text(f"{user_key().get_name()} {user_key().get_base64()}")
        yield {"WEB": web.url, "SMTP": str(smtp.port), "SSH": str(ssh.port), "SSH_USER": getpass.getuser(), "KEY": key}


def made(kind, value):
    if get_origin(kind) in (list, tuple):
        return get_origin(kind)(made(get_args(kind)[0], item) for item in value)
    if dataclasses.is_dataclass(kind):
        kinds = {option.name: inner for option, inner in declared_options(kind)}
        if not isinstance(value, dict):
            value = dict(zip(kinds, [value] if isinstance(value, str) else value, strict=False))
        return kind(**{name: made(kinds[name], inner) for name, inner in value.items()})
    return kind[value] if get_origin(kind) is None and issubclass(kind, Enum) else value


def add(built, name, plugin_id, /, **options):
    cls = class_of("transform" if isinstance(built, Pipeline) else "action", plugin_id)
    built.add(name, cls, made(options_class(cls), options))


def chain(file, *steps):
    """Each step is a name, a type and options."""
    built = (Pipeline if file.suffix == ".hpl" else Workflow)(file.stem, project=file.parent)
    for name, plugin_id, options in steps:
        add(built, name, plugin_id, **options)
    built.hop(*(name for name, _, _ in steps))
    built.save(file)
    return built


def rows(name, *lines):
    return name, "DataGrid", {"fields": uses.BOTH, "lines": [[line] for line in lines]}


def output(name):
    return (
        name,
        "TextFileOutput",
        {"file": {"name": f"{uses.H}/{name}", "fast_dump": True, "wait_for_rows": True}, "header": True},
    )


START, ROWS = ("Start", "SPECIAL", {}), rows("Rows", ["1", "a"], ["2", "b"])


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    home = tmp_path_factory.mktemp("project")
    (home / "in/empty").mkdir(parents=True)
    for name, text in FILES.items():
        (home / "in" / name).write_text(text)
    pl.DataFrame({"a": ["b"]}).write_parquet(home / "in/a.parquet")
    (book := openpyxl.Workbook()).active.append(["b"])
    book.save(home / "in/a.xlsx")
    with zipfile.ZipFile(home / "in/a.zip", "w") as archive:
        archive.writestr("unzipped", "b")
    for kind in ("pipeline", "workflow"):
        save_metadata(
            home, f"{kind}-run-configuration", "local", engineRunConfiguration={"Local": {"rowset_size": "9"}}
        )
    login = {"serverName": "127.0.0.1", "serverPort": "${SSH}", "username": "${SSH_USER}"}
    save_metadata(home, "sftp-connection", "site", useKeyFile=True, keyFilename="${KEY}", **login)
    save_metadata(home, "schema-definition", "schema", fieldDefinitions=[{"name": "label", "hopType": "String"}])
    fields = [{"field_name": "label", "field_type": 2}]
    save_metadata(home, "dataset", "set", folder_name=f"{uses.H}/in", base_filename="set.csv", dataset_fields=fields)
    save_metadata(home, "unit-test", "test", pipeline_filename="./child.hpl", test_type="UNIT_TEST")
    chain(home / "child.hpl", ROWS, output("Write"))
    chain(home / "mapping.hpl", ("In", "MappingInput", {"fields": uses.BOTH}), ("Out", "MappingOutput", {}))
    chain(home / "child.hwf", START, ("Make", "CREATE_FILE", {"filename": uses.NEW}))
    chain(home / "ending.hwf", START, ("End", "EndRepeat", {}))
    assert chain(home / "cube.hpl", ROWS, ("Cube", "CubeOutput", {"file": f"{home}/in/a.cube"})).run().success
    return home


def save_use(file, plugin_id, /, *, given=(), other=False, through="", **options):
    step = ("It", through or plugin_id, options)
    if file.suffix == ".hwf":
        chain(file, START, *([] if plugin_id == "SPECIAL" else [step]))
        return
    fields = [
        {"name": name, "type": "STRING" if isinstance(value, str) else "INTEGER", "variable": str(value)}
        for name, value in dict(given or ()).items()
    ]
    before = [] if given is None else [ROWS, *([("Given", "GetVariable", {"fields": fields})] if fields else [])]
    built = chain(file, *before, step, output("Out"))
    if other or "Other" in json.dumps(options):
        name, grid, lines = rows("Other", ["3" if "Sorted" in plugin_id else "2", "<b/>"])
        add(built, name, grid, **lines)
        built.hop("Other", "It")
        built.save(file)


def test_every_type_has_a_use():
    assert {(role, name) for role, name, _ in every_type()} == {(role, name) for role in USES for name in USES[role]}


@needs_hop
@pytest.mark.parametrize(("role", "plugin_id", "use"), RUNS)
def test_a_new_step_gives_in_hop_what_it_gives_here(role, plugin_id, use, hop, project, servers, tmp_path, request):
    use, home = dict(use), tmp_path / "project"
    varies, fails = use.pop("varies", False), use.pop("fails", False)
    database = request.getfixturevalue("postgresql") if '"db"' in json.dumps(use) else None
    file = home / ("use.hpl" if role == "transform" else "use.hwf")

    def outcome(run):
        shutil.rmtree(home, ignore_errors=True)
        shutil.copytree(project, home)
        if database:
            database.sql(TABLES)
            save_metadata(home, "rdbms", "db", rdbms={"POSTGRESQL": {"pluginId": "POSTGRESQL", **database.stored}})
        save_use(file, plugin_id, **use)
        complaint = run()
        assert bool(complaint) is fails, complaint
        found = {each.relative_to(home): each for each in home.rglob("*") if each.parent.name != "dataset"}
        files = {str(name): each.is_file() and not varies and each.read_bytes() for name, each in found.items()}
        return files | {"people": database and str(database.sql("SELECT * FROM people ORDER BY 1, 2"))}

    def here():
        loaded = (Pipeline if role == "transform" else Workflow).load(file, project=home)
        result = loaded.run(parameters=servers, run_configuration="local")
        return not result.success and (result.reason or "It failed")

    def in_hop():
        try:
            hop("run", file, PROJECT_HOME=home, **servers)
        except HopFailed as error:
            if "NoClassDefFoundError" in str(error) or "Cannot run program" in str(error):
                pytest.skip(f"This Hop lacks a library or a program: {error}")
            if "disallow-doctype-decl" in str(error):
                pytest.xfail("Hop 2.19's DTD validator refuses every document")
            return str(error)

    theirs, ours = outcome(in_hop), outcome(here)
    assert not (differing := {name for name, _ in theirs.items() ^ ours.items()}), [
        (name, theirs.get(name), ours.get(name)) for name in differing
    ]


@needs_hop
def test_hop_reads_all_around_the_steps(hop, tmp_path):
    built = chain(file := tmp_path / "around.hpl", ROWS, ("Check", "Validator", {}), ("Bad", "Dummy", {}))
    saved = built.definition
    saved.properties = dataclasses.replace(filled(Properties, 0), created_date="", modified_date="")
    saved.notes = filled(list[Note], 0)
    saved.error_handling = [dataclasses.replace(filled(ErrorHandling, 1), source="Check", target="Bad")]
    saved.transforms[1].copies, saved.transforms[1].distribute, saved.hops[0].enabled = "2", False, False
    built.save(file)
    opened = parse_definition(hop("save", file))
    for name in ("properties", "notes", "error_handling", "hops"):
        assert lost(getattr(saved, name), getattr(opened, name)) <= {"created_date", "modified_date"}
    assert lost(saved.transforms, opened.transforms) == {"options", "source"}


def lost(saved, opened, name=""):
    """The names of the options that differ."""
    if dataclasses.is_dataclass(saved) and opened is not None and name != "source":
        pairs = [(getattr(saved, it.name), getattr(opened, it.name), it.name) for it in dataclasses.fields(saved)]
    elif isinstance(saved, list) and len(saved) == len(opened):
        pairs = [(before, after, name) for before, after in zip(saved, opened, strict=True)]
    else:
        return set() if saved in (opened, isinstance(opened, str) and reveal_password(opened, Variables())) else {name}
    return set().union(*(lost(*pair) for pair in pairs))


@needs_hop
@pytest.mark.parametrize(("role", "plugin_id", "cls"), TYPES)
def test_hop_reads_every_option_that_we_write(role, plugin_id, cls, hop, tmp_path):
    """It opens new steps and saves them, and we read that. The first two are as the API and the editor add them."""
    known = NOT_IN_HOP[role].get(plugin_id, "").split()
    lacking = LACKING_CHOICES.get((role, plugin_id.lower()), "").split()
    wanted = [filled(cls, turn, without=("GRAPH", *lacking)) for turn in range(turns(cls))]
    file = tmp_path / ("new.hpl" if role == "transform" else "new.hwf")
    file.write_bytes(write_definition(holding(role, plugin_id, cls(), new_options(cls), *wanted)))
    opened = [options_of(role, step) for step in parse_definition(hop("save", file)).steps[2:]]
    assert sorted(lost(wanted, opened)) == sorted(known)
