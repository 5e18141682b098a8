from decimal import Decimal

from tests.engine.support import pipeline, prepare, run, transform


def generator(*fields, **options):
    return transform("Rows", "RowGenerator", fields={"field": list(fields)}, **options)


def test_values_are_read_with_their_masks():
    outcome = run(
        pipeline(
            generator(
                {"name": "price", "type": "BigNumber", "format": "#.#", "decimal": ",", "nullif": "1,25"},
                {"name": "nothing", "type": "Integer"},
                {"name": "empty", "type": "String", "set_empty_string": True},
                limit=2,
            )
        )
    )
    assert outcome.rows("Rows") == [(Decimal("1.25"), None, "")] * 2


def test_the_limit_may_be_a_variable_and_span_batches():
    outcome = run(pipeline(generator(limit="${ROWS}")), parameters={"ROWS": "150k"})
    assert outcome.copy("Rows").counters.written == 150_000


def test_a_limit_that_is_no_number_fails_before_any_row():
    outcome = run(pipeline(generator(limit="${ROWS}")), succeeds=False)
    assert outcome.result.reason == "Transform 'Rows': The number of rows should be a whole number, not '${ROWS}'"
    assert "Transform [Rows.0] failed to initialize!" in outcome.log


def test_a_never_ending_one_gives_each_row_its_time_and_the_one_before():
    outcome = prepare(
        pipeline(generator(never_ending=True, interval_in_ms=5, row_time_field="now", last_time_field="before"))
    )
    outcome.copy("Rows").write_listeners.append(
        lambda _: len(outcome.written["Rows"]) == 3 and outcome.execution.stop()
    )
    assert outcome.execution.run().stopped
    now, before = zip(*outcome.rows("Rows"), strict=True)
    assert before == (None, *now[:2])
    assert now[2] - now[0] >= 9
