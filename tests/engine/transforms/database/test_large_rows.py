"""What a small batch finds in a table can be many times a batch."""

import pytest

from engine.connectors.databases import search
from engine.connectors.databases.search import Found
from engine.transforms.database import row_queries
from tests.engine.connectors.databases.fixtures import id_rows, step
from tests.engine.transforms.database.steps import LOAD_ALL, fill, lookup

MOST = 20_000
TEXTS = {id: f"{id:04}" * (500 if id >= 20 else 1) for id in range(80)}


@pytest.fixture
def found_sizes(monkeypatch):
    """With a batch made small, the bytes of each answer that was used."""
    sizes, bounded = [], Found.bounded
    monkeypatch.setattr(search, "BATCH_BYTES", MOST)
    monkeypatch.setattr(Found, "bounded", lambda found: sizes.append(bounded(found).rows.size) or found)
    return sizes


@pytest.mark.parametrize("cache", [{}, {"cache": True}, LOAD_ALL])
@pytest.mark.parametrize("kind", ["postgresql", "mariadb", "sqlite"])
def test_a_lookup_takes_large_rows_in_pieces(request, found_sizes, kind, cache):
    database = fill(
        request.getfixturevalue(kind), "id int, label text", [(id, f"'{text}'") for id, text in TEXTS.items()]
    )
    ids = [*TEXTS, -1, *[79] * 40]
    outcome = database.run_with_error_hop(id_rows(ids), lookup(cache), limits={"max_pct_errors": 2})
    assert outcome.rows("Good") == [(id, TEXTS[id]) for id in ids if id >= 0]
    assert (len(outcome.rows("Bad")), outcome.copy("Find").counters.read) == (1, len(ids))
    assert max(found_sizes) <= MOST


@pytest.mark.parametrize("repeated", [[], [5, 79]])
def test_a_writer_compares_large_rows_in_pieces(postgresql, found_sizes, monkeypatch, repeated):
    # Just too little for all rows, so that a piece is still a set.
    monkeypatch.setattr(search, "BATCH_BYTES", 115_000)
    fill(postgresql, "id int, label text", [(id, f"'{text}'") for id, text in TEXTS.items()])
    values = [{"name": column, "rename": "id"} for column in ("id", "label")]
    keyed = {"table": "t", "key": {"name": "id", "field": "id"}, "value": values}
    postgresql.run(id_rows([*TEXTS, *repeated]), step("Write", "InsertUpdate", commit=7, lookup=keyed))
    assert postgresql.sql("SELECT count(*), count(*) FILTER (WHERE label = id::text) FROM t") == [(80, 80)]
    assert max(found_sizes) <= 115_000
    assert sum(found_sizes) > 80_000


def test_a_join_streams_a_large_result_and_does_not_cache_it(sqlite, monkeypatch):
    monkeypatch.setattr(row_queries, "BATCH_BYTES", MOST)
    fill(sqlite, "id int, label text", [(id, f"'{text}'") for id, text in TEXTS.items()])
    sql = "SELECT label FROM t WHERE id >= ? ORDER BY id"
    join = step("Join", "DBJoin", sql=sql, parameter={"field": {"name": "id"}}, cache=True)
    outcome = sqlite.run(id_rows([0, 79, 0, 79]), join)
    assert [label for _, label in outcome.rows("Join")] == [*TEXTS.values(), TEXTS[79]] * 2
    assert outcome.copy("Join").counters.input == 80 + 1 + 80
