import pytest

from jobs.records import logs
from jobs.worker.journal import Journal

LINES = [f"2027/01/01 00:00:00 - Größe - line {number}" for number in range(20_000)]
LINES[12_345] = "2027/01/01 00:00:00 - Größe - ERROR: it broke \0 here"


@pytest.fixture
def job(make_job):
    """Its log came in pieces that end anywhere, even inside a character."""
    job = make_job()
    journal, content = Journal(job), "".join(f"{line}\n" for line in LINES).encode()
    for start in range(0, len(content), 30_011):
        journal.add_log(content[start : start + 30_011])
        journal.save()
        # Every third time, the news that it was saved is lost.
        if start % 3:
            journal.saved()
    job.refresh_from_db()
    return job


def test_a_log_comes_back_whole_from_few_chunks(job):
    assert "".join(logs.stream_text(job)).split("\n") == [*LINES, ""]
    assert (job.log_lines, job.first_error_line) == (20_000, 12_345)
    assert job.log_chunks.count() < 10


@pytest.mark.parametrize(("start", "count"), [(0, 3), (3000, 9000), (19_999, 5), (20_000, 5), (-2, 10), (-99_999, 2)])
def test_any_window_of_lines_can_be_read(job, start, count):
    assert logs.read_lines(job, start, count) == LINES[start:][:count]


def test_a_search_ignores_letter_case_and_goes_on_from_a_line(job):
    assert logs.search(job, "IT BROKE") == [logs.Match(12_345, LINES[12_345])]
    assert [match.line for match in logs.search(job, "GRÖSSE - line 1999", start=2000, limit=2)] == [19_990, 19_991]
