from tests.engine.support import grid, pipeline, run, transform

PEOPLE = grid("In", ["name", "city", "born:Date:yyyy-MM-dd"], [[" Ana ", None, "2001-02-03"]])


def concat(*parts, remove=False, **options):
    target = {"targetFieldName": "all", "removeSelectedFields": remove}
    step = transform(
        "Join", "ConcatFields", separator=";", fields={"field": list(parts)}, ConcatFields=target, **options
    )
    return run(pipeline(PEOPLE, step))


def test_parts_are_trimmed_and_keep_the_mask_they_arrive_with():
    parts = {"name": "name", "trim_type": "both"}, {"name": "city", "nullif": "?"}, {"name": "born", "format": "yy"}
    assert concat(*parts).batch("Join").values("all") == ["Ana;?;2001-02-03"]


def test_without_a_list_every_field_is_joined():
    assert concat(remove=True).rows("Join") == [(" Ana ;;2001-02-03",)]


def test_empty_parts_are_skipped_before_the_rest_are_enclosed():
    parts = {"name": "city"}, {"name": "name"}
    outcome = concat(*parts, remove=True, skip_value_empty=True, force_enclosure=True, enclosure="'")
    assert outcome.text("Join") == [("2001-02-03", "' Ana '")]
