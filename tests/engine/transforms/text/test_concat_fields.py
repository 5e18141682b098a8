from tests.engine.transforms.grids import listing, through


def concat(*parts, remove=False, **options):
    target = {"targetFieldName": "all", "removeSelectedFields": remove}
    options = {"separator": ";", "ConcatFields": target, **listing(*parts), **options}
    return through(["name", "city", "born:Date:yyyy-MM-dd"], [[" Ana ", None, "2001-02-03"]], "ConcatFields", options)


def test_parts_are_trimmed_and_keep_the_mask_they_arrive_with():
    parts = {"name": "name", "trim_type": "both"}, {"name": "city", "nullif": "?"}, {"name": "born", "format": "yy"}
    assert concat(*parts).batch("It").values("all") == ["Ana;?;2001-02-03"]


def test_without_a_list_every_field_is_joined():
    assert concat(remove=True).rows("It") == [(" Ana ;;2001-02-03",)]


def test_empty_parts_are_skipped_before_the_rest_are_enclosed():
    parts = {"name": "city"}, {"name": "name"}
    outcome = concat(*parts, remove=True, skip_value_empty=True, force_enclosure=True, enclosure="'")
    assert outcome.text("It") == [("2001-02-03", "' Ana '")]
