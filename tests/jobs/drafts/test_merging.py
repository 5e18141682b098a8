from engine.definitions.parsing import parse_definition
from jobs.drafts.comparing import compare
from jobs.drafts.hiding import without_secrets
from jobs.drafts.merging import merge
from jobs.models import Draft
from tests.engine.support import dummy, pipeline, transform
from tests.jobs.drafts.support import BOTH, FILE, MINE, THEIRS, as_bytes


def having(*names, hops):
    steps = (dummy(name, GUI={"xloc": 100 * ord(name[0])}) for name in names)
    return as_bytes(pipeline(*steps, hops=hops))


def merged(ancestor, mine, theirs):
    content, clashes = merge(Draft(path="a.hpl", content=mine), ancestor, theirs)
    definition = parse_definition(content)
    return [step.name for step in definition.steps], [hop.source + hop.target for hop in definition.hops], clashes


def test_two_new_steps_are_no_clash():
    versions = having("A", hops=[]), having("A", "B", hops=["AB"]), having("A", "C", hops=["AC"])
    assert merged(*versions) == (["A", "C", "B"], ["AC", "AB"], [])


def test_a_hop_to_a_step_that_the_other_deleted_is_told_of():
    steps, hops, (clash,) = merged(having("A", "B", hops=[]), having("A", "B", hops=["AB"]), having("A", hops=[]))
    assert (steps, hops) == (["A"], []) and "'A to B'" in clash


def test_where_both_changed_the_same_theirs_holds_and_their_comments_stay():
    theirs = FILE.replace(b"<sql>select 1", b"<!-- why --><sql>select 3")
    assert merge(Draft(path="a.hpl", content=BOTH), FILE, theirs) == (
        theirs.replace(b"<limit>0", b"<limit>9"),
        ["the transform 'Query'"],
    )
    assert merge(Draft(path="a.hpl", content=MINE), FILE, THEIRS) == (BOTH, [])


def test_a_comparison_names_each_change():
    before, after = having("A", "B", "C", hops=["AB", "BC"]), having("A2", "B", "D", hops=[("A2", "B"), "BD"])
    comparison = compare(Draft(path="a.hpl"), before, after)
    assert comparison.changes == [
        ("renamed", "A to A2"),
        ("added", "D"),
        ("removed", "C"),
        ("removed", "hop B → C"),
        ("added", "hop B → D"),
    ]
    assert all(f'class="{each}"' in comparison.graph for each in ("node removed", "hop rows removed", "hop rows added"))


def test_the_text_hides_what_a_files_page_hides():
    steps = (
        transform("Unknown", "Nobody's", accountKey="secret-1", rows={"row": [{"name": "token", "text": "secret-2"}]}),
        transform("Query", "TableInput", sql="create user ann identified by 'secret-3'"),
    )
    text = without_secrets(as_bytes(pipeline(*steps, parameters={"DB_PASSWORD": "secret-4"})))
    assert "secret-" not in text and "create user ann" in text
