import pytest

from engine.errors import DefinitionError, HopError, UnsupportedError
from engine.values.sizes import BATCH_ROWS
from tests.engine.support import dummy, grid, numbers, pipeline, prepare, run, save_metadata, transform, variables


def values(outcome, name):
    return [row[0] for row in outcome.rows(name)]


def by_copy(definition, name, **settings):
    outcome = prepare(definition, **settings)
    seen = [[] for _ in outcome.execution.copies_of(name)]
    for copy in outcome.execution.copies_of(name):
        copy.read_listeners.append(lambda batch, rows=seen[copy.number]: rows.extend(batch.values(0)))
    assert outcome.execution.run().success, outcome.log
    return seen


def forked(count, **options):
    hops = [("Numbers rows", "Numbers"), ("Numbers", "B"), ("Numbers", "A"), ("Numbers", "C")]
    return pipeline(*numbers(count, **options), dummy("A"), dummy("B"), dummy("C"), hops=hops)


def test_rows_are_dealt_in_turn_in_the_order_of_the_hops_across_batches():
    count = BATCH_ROWS + 10
    outcome = run(forked(count))
    assert [values(outcome, name) for name in "BAC"] == [list(range(n, count + 1, 3)) for n in (1, 2, 3)]
    assert outcome.copy("Numbers").counters.written == count


def test_copied_rows_reach_every_hop_and_count_once_for_each():
    outcome = run(forked(2, distribute=False))
    assert [values(outcome, name) for name in "ABC"] == [[1, 2]] * 3
    assert outcome.copy("Numbers").counters.written == 6
    assert outcome.result.lines.written == 6


def test_rows_are_copied_where_the_file_does_not_say():
    outcome = run(forked(2).replace("<distribute>Y</distribute>", ""))
    assert [values(outcome, name) for name in "ABC"] == [[1, 2]] * 3


def test_copies_share_distributed_rows_and_each_get_all_copied_ones():
    assert by_copy(pipeline(*numbers(5), dummy("Out", copies=2)), "Out") == [[1, 3, 5], [2, 4]]
    assert by_copy(pipeline(*numbers(2, distribute=False), dummy("Out", copies=2)), "Out") == [[1, 2], [1, 2]]


def test_equal_numbers_of_copies_form_lanes():
    definition = pipeline(*numbers(5), dummy("First", copies=2), dummy("Out", copies="${N}"))
    assert by_copy(definition, "Out", parameters={"N": "2"}) == [[1, 3, 5], [2, 4]]


def test_each_copy_knows_its_number():
    outcome = run(pipeline({**variables("Internal.Transform.CopyNr"), "copies": 3}))
    assert sorted(values(outcome, "Variables")) == ["0", "1", "2"]


@pytest.mark.parametrize("copies", ["0", "${UNSET}", "100000"])
def test_a_senseless_number_of_copies_is_named(copies):
    with pytest.raises(HopError, match="number of copies of transform 'Out'"):
        prepare(pipeline(dummy("Out", copies=copies)))


def test_a_transform_on_disabled_hops_does_not_run_but_one_on_no_hop_does():
    transforms = (grid("In", ["a"], [["x"]]), dummy("On"), transform("Off", "NoSuchType"), grid("Alone", ["a"], []))
    outcome = run(pipeline(*transforms, hops=[("In", "Off", False), ("In", "On")]))
    assert list(outcome.written) == ["In", "On", "Alone"]
    assert outcome.rows("On") == [("x",)]


def test_streams_that_meet_go_by_position():
    sources = (grid("A", ["a"], [["1"]]), grid("B", ["b"], [["2"]]))
    outcome = run(pipeline(*sources, variables("X"), hops=[("A", "Variables"), ("B", "Variables")]))
    assert sorted(values(outcome, "Variables")) == ["1", "2"]


def test_streams_of_other_types_fail_where_they_meet():
    sources = (grid("A", ["a"], [["1"]]), grid("B", ["b:Integer"], [[2]]))
    outcome = run(pipeline(*sources, variables("X"), hops=[("A", "Variables"), ("B", "Variables")]), succeeds=False)
    assert "Streams with different layouts meet here" in outcome.result.reason


def test_safe_mode_also_compares_names(tmp_path):
    save_metadata(tmp_path, "pipeline-run-configuration", "safe", engineRunConfiguration={"Local": {"safe_mode": True}})
    sources = (grid("A", ["a"], [["1"]]), grid("B", ["b"], [["2"]]))
    definition = pipeline(*sources, dummy("Out"), hops=[("A", "Out"), ("B", "Out")])
    assert "Safe mode" in run(definition, home=tmp_path, run_configuration="safe", succeeds=False).result.reason


def test_a_layout_travels_without_rows():
    assert run(pipeline(grid("In", ["a", "b:Integer"], []), dummy("A"), dummy("B"))).names("B") == ["a", "b"]


def test_hops_that_form_a_loop_are_refused():
    with pytest.raises(DefinitionError, match="its hops form a loop"):
        prepare(pipeline(dummy("A"), dummy("B"), hops=[("A", "B"), ("B", "A")]))


def test_an_unknown_type_is_refused_by_name():
    with pytest.raises(UnsupportedError, match="transform 'Odd': the type 'Drools' is not supported"):
        prepare(pipeline(transform("Odd", "Drools")))


class TestPartitions:
    @pytest.fixture
    def home(self, tmp_path):
        save_metadata(tmp_path, "partition", "three", dynamicallyDefined=True, numberOfPartitions="3")
        save_metadata(tmp_path, "partition", "two", partitionIDs=["left", "right"])
        return tmp_path

    @staticmethod
    def on(schema, field="n", method="ModPartitioner"):
        return {"method": method, "schema_name": schema, "field_name": field}

    def test_integers_go_by_their_remainder(self, home):
        definition = pipeline(*numbers(6), dummy("Out", partitioning=self.on("three")))
        assert by_copy(definition, "Out", home=home) == [[3, 6], [1, 4], [2, 5]]

    def test_text_goes_by_its_java_hash(self, home):
        definition = pipeline(grid("In", ["n"], [["a"], ["b"], ["c"]]), dummy("Out", partitioning=self.on("three")))
        assert by_copy(definition, "Out", home=home) == [["c"], ["a"], ["b"]]

    def test_a_mirror_gets_every_row(self, home):
        definition = pipeline(*numbers(2), dummy("Out", partitioning=self.on("two", method="Mirror")))
        assert by_copy(definition, "Out", home=home) == [[1, 2], [1, 2]]

    def test_another_schema_deals_the_rows_anew(self, home):
        steps = (dummy("First", partitioning=self.on("three")), dummy("Out", partitioning=self.on("two")))
        assert [*map(sorted, by_copy(pipeline(*numbers(4), *steps), "Out", home=home))] == [[2, 4], [1, 3]]

    def test_under_one_schema_rows_stay_in_their_lane(self, home):
        steps = (dummy("First", partitioning=self.on("two")), dummy("Out", partitioning=self.on("two", "other")))
        assert by_copy(pipeline(*numbers(4), *steps), "Out", home=home) == [[2, 4], [1, 3]]

    def test_a_partition_deals_its_rows_to_all_the_copies_of_a_transform_without_partitions(self, home):
        steps = (dummy("First", partitioning=self.on("two")), dummy("Out", copies=2))
        assert [*map(sorted, by_copy(pipeline(*numbers(4), *steps), "Out", home=home))] == [[1, 2], [3, 4]]

    def test_each_copy_knows_its_partition(self, home):
        source = variables("Internal.Transform.Partition.ID", "Internal.Transform.Partition.Number")
        outcome = run(pipeline({**source, "partitioning": self.on("two")}), home=home)
        assert sorted(outcome.rows("Variables")) == [("left", "000"), ("right", "001")]

    @pytest.mark.parametrize(
        ("partitioned", "message"), [("Lookup", "partitioned in the same way"), ("Info", "both are partitioned")]
    )
    def test_an_info_stream_has_to_be_partitioned_like_its_reader(self, home, partitioned, message):
        lookup = transform("Lookup", "StreamLookup", lookup={"key": {"name": "n", "field": "n"}}, **{"from": "Info"})
        steps = [grid("Main", ["n"], [["a"]]), grid("Info", ["n"], [["a"]]), lookup]
        steps = [{**step, "partitioning": self.on("two")} if step["name"] == partitioned else step for step in steps]
        outcome = run(pipeline(*steps, hops=[("Main", "Lookup"), ("Info", "Lookup")]), home=home, succeeds=False)
        assert message in outcome.result.reason


@pytest.mark.parametrize("distribute", [True, False])
def test_a_target_stream_gives_each_row_once_to_the_first_copy(distribute):
    condition = {"condition": {"leftvalue": "n", "function": "IS NOT NULL"}}
    keep = transform("Keep", "FilterRows", compare=condition, send_true_to="Out", distribute=distribute)
    outcome = run(pipeline(*numbers(3), keep, dummy("Out", copies=2)))
    assert [outcome.copy("Out", number).counters.read for number in (0, 1)] == [3, 0]
