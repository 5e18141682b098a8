"""Apache Hop sees in an edited file what the canvas shows, and sends the rows that way."""

import pytest

from engine.definitions.parsing import parse_definition
from engine.definitions.pipeline import Partitioning
from engine.definitions.writing import write_definition
from engine.editing import outline
from engine.editing.log_settings import set_log_settings
from tests.engine.definitions.hop_at_hand import hop_at_hand
from tests.engine.editing.support import IS_ONE, copy, edited, hop
from tests.engine.support import START, grid, pipeline, save_metadata, transform, workflow
from tests.hopapi.real_hop import needs_hop

pytestmark = needs_hop


@pytest.fixture(scope="module")
def in_hop(tmp_path_factory):
    """Runs a file there, and checks that Hop saves the same graph again. Returns the project's folder."""
    home = tmp_path_factory.mktemp("hop")
    for kind in ("pipeline", "workflow"):
        save_metadata(
            home, f"{kind}-run-configuration", "local", engineRunConfiguration={"Local": {"rowset_size": "9"}}
        )
    save_metadata(home, "partition", "two", dynamicallyDefined=True, numberOfPartitions="2")
    with hop_at_hand(home) as ask:

        def check(name, content):
            (file := home / name).write_bytes(content)
            ask("run", file)
            assert drawn(ask("save", file)) == drawn(content)
            return home

        yield check


def drawn(content):
    return {part: sorted(map(repr, items)) for part, items in outline(content).items() if isinstance(items, list)}


def file_output(name):
    return transform(name, "TextFileOutput", format="UNIX", file={"name": f"${{PROJECT_HOME}}/{name}", "extension": ""})


def test_a_pipeline(in_hop):
    as_number = {"meta": {"name": "a", "type": "Integer", "length": -2, "precision": -2, "conversion_mask": "0"}}
    steps = [
        grid("Rows", ["a"], [["1"], ["2"], ["x"]]),
        transform("Pick", "FilterRows", compare=IS_ONE),
        transform("Parse", "SelectValues", fields=as_number),
        *map(file_output, ("one", "good", "bad")),
    ]
    content = edited(
        pipeline(*(step | {"distribute": True} for step in steps), hops=[]).encode(),
        hop("connect", "Rows>Pick"),
        hop("connect", "Pick>one", kind="to:true_target"),
        hop("connect", "Pick>Parse", kind="to:false_target"),
        hop("connect", "Parse>good"),
        hop("connect", "Parse>bad", kind="error"),
        {"do": "add", "type": "Dummy", "name": "Between", "x": 32, "y": 48},
        hop("insert", "Parse>bad", step="Between"),
        *({"do": "rename", "step": name, "name": f"{name} & é"} for name in ("Parse", "Between", "one")),
        {"do": "add_note", "text": "Two\nlines", "x": 16, "y": 16},
    )
    content = edited(content, {"do": "paste", "text": copy(content, "Rows", "Pick", notes=[0]), "x": 96, "y": 96})
    definition = parse_definition(content)
    definition.transform("Rows 2").copies = "2"
    definition.transform("Pick 2").partitioning = Partitioning(method="ModPartitioner", schema="two", field="a")
    set_log_settings(definition, "Rows", {"log_level": "Debug"})
    home = in_hop("drawn.hpl", write_definition(definition))
    # An error row goes on with its error fields.
    assert [(home / name).read_text().split(";")[0] for name in ("one", "good", "bad")] == ["1\n", "2\n", "x"]


def test_a_workflow(in_hop):
    def creating(name):
        return transform(name, "CREATE_FILE", filename=f"${{PROJECT_HOME}}/{name}")

    absent = transform("Is it there", "FILE_EXISTS", filename="${PROJECT_HOME}/absent")
    content = edited(
        workflow(START, absent, *map(creating, ("yes", "no", "always")), hops=[]).encode(),
        hop("connect", "Start>Is it there"),
        hop("connect", "Is it there>yes"),
        hop("connect", "Is it there>no", kind="failure"),
        hop("connect", "Is it there>always", kind="always"),
        {"do": "rename", "step": "Is it there", "name": "Look"},
    )
    home = in_hop("drawn.hwf", content)
    assert [(home / name).exists() for name in ("yes", "no", "always")] == [False, True, True]
