from tests.engine.support import grid, pipeline, run, transform
from tests.servers.web import answer

CHECK = transform("Check", "WebServiceAvailable", urlField="url", resultfieldname="up")


def test_each_row_learns_whether_its_url_answers_without_an_error(web):
    web.answers += [answer("ok"), answer(status=500)]
    outcome = run(pipeline(grid("In", ["url"], [[web.url], [web.url], ["nonsense"]]), CHECK))
    assert [up for _, up in outcome.rows("Check")] == [True, False, False]


def test_a_row_without_a_url_is_an_error():
    assert "URL is empty" in run(pipeline(grid("In", ["url"], [[None]]), CHECK), succeeds=False).result.reason
