import pytest
from django.db import connection

from jobs.database import few_at_a_time
from jobs.models import Project


@pytest.mark.skipif(connection.vendor != "sqlite", reason="is about SQLite")
def test_sqlite_syncs_every_commit(db):
    full = 2
    assert connection.cursor().execute("PRAGMA synchronous").fetchone() == (full,)


@pytest.mark.parametrize("count", [0, 3, 7])
def test_a_table_is_read_whole_in_pages(db, django_assert_max_num_queries, count):
    names = [Project.objects.create(name=f"project {9 - number}").name for number in range(count)]
    with django_assert_max_num_queries(7):
        assert list(few_at_a_time(Project.objects.values_list("name", flat=True), 3)) == names
