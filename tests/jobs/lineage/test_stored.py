import pytest
from bs4 import BeautifulSoup
from django.utils import timezone

from jobs import limits
from jobs.lineage import storing
from jobs.lineage.layers import Gap, arrange
from jobs.lineage.storing import store_lineage
from jobs.models import FileCall, Flow, ProjectSettings, StepText
from jobs.projects.catalog import refresh, serve_folder
from jobs.projects.tracing import trace_changed
from tests.engine.support import OUT, pipeline, save
from tests.jobs.lineage.support import query, read, write


@pytest.fixture
def ask(api, project):
    def ask(dataset, **more):
        return api.get("/api/lineage/dataset/", {"project": project.pk, "dataset": dataset, **more}).json()

    return ask


def found(api, text, **more):
    return api.get("/api/lineage/search/", {"text": text, **more}).json()


def names(nodes):
    return [(node["dataset"], node["column"]) for node in nodes]


def test_the_lineage_follows_the_check_and_holds_no_secret(project, home, api, admin_client, ask):
    ProjectSettings.objects.create(project=project, secrets={"ANY_NAME": "hunter2-in-sql"})
    save(home, "leak.hpl", pipeline(read("${ANY_NAME}.csv", "id"), write("leaked")))
    refresh(project)
    assert ("all.hwf", "load.hpl") in FileCall.objects.values_list("caller", "called")
    assert "is not up to date" in admin_client.get("/lineage/").text
    trace_changed(timezone.now())
    assert "is not up to date" not in admin_client.get("/lineage/").text
    assert ask("in.csv")["readers"] == [{"file": "load.hpl", "step": "Read", "callers": ["all.hwf"]}]
    assert [gap["file"] for gap in ask("in.csv")["state"]["gaps"]] == ["broken.hpl"]
    assert found(api, "from ORDERS where")["settings"][0]["file"] == "report.hpl"
    assert [found(api, "hunter2")[kind] for kind in ("datasets", "columns", "settings")] == [[], [], []]
    assert "hunter2" not in str([list(model.objects.values()) for model in (Flow, StepText)])


def test_a_column_is_found_in_any_case_and_followed_across_files(trace, api, ask):
    trace()
    assert names(found(api, "GRÖSSE")["columns"]) == [("dwh:orders", "Größe"), ("in.csv", "Größe")]
    assert names(ask("in.csv", column="größe")["graph"]["downstream"])[0] == ("dwh:orders", "Größe")
    graph = ask("out/totals_*.csv", column="total")["graph"]
    assert {("dwh:orders", "Größe"), ("in.csv", "Größe")} <= set(names(graph["upstream"]))
    assert "No column 'nope'" in str(ask("in.csv", column="nope"))
    assert "No file or job" in str(ask("nope"))
    assert found(api, "%")["datasets"] == []


def test_the_last_writer_is_found_behind_a_stamp(trace, run, home, api, ask):
    trace()
    assert ask("out/totals_*.csv")["last_write"] is None
    run("all.hwf")
    load, report = run("load.hpl"), run("report.hpl")
    assert [ask("dwh:orders")["last_write"][key] for key in ("job", "rows", "status")] == [load.pk, 3, "completed"]
    last = ask("out/totals_*.csv")["last_write"]
    assert last["job"] == report.pk and (home / last["dataset"]).exists()
    assert (last["dataset"], "") in names(found(api, "totals_2")["datasets"])
    assert ask(last["dataset"])["known_as"] == ["out/totals_*.csv"]


def test_a_change_replaces_what_differs_and_a_slower_older_result_is_dropped(trace, project, home, api, monkeypatch):
    monkeypatch.setattr(storing, "_ROWS_AT_ONCE", 2)
    long_ago = timezone.now()
    trace()
    kept = set(Flow.objects.filter(file="load.hpl").values_list("pk", flat=True))
    (home / "report.hpl").unlink()
    trace()
    store_lineage(project, {"failure": "Late"}, "", long_ago)
    assert set(Flow.objects.values_list("pk", flat=True)) == kept != set()
    assert len(api.get("/api/lineage/flows/").json()["results"]) == len(kept)
    store_lineage(project, {"failure": "It broke"}, "", timezone.now())
    assert not StepText.objects.exists() and found(api, "orders")["states"][0]["failure"] == "It broke"


def test_a_secret_that_a_parameter_has_by_default_is_in_no_name(trace, home, api):
    steps = query("SELECT id AS ${DB_PASSWORD} FROM t_${DB_PASSWORD}"), write("tiger_forty_two")
    save(home, "default.hpl", pipeline(*steps, parameters={"DB_PASSWORD": "tiger_forty_two"}))
    trace()
    assert [found(api, "tiger")[kind] for kind in ("datasets", "columns", "settings")] == [[], [], []]
    assert names(found(api, "dwh:t_")["datasets"]) == [("dwh:t_********", "")]


def test_one_project_shows_nothing_of_another(trace, api, tmp_path):
    trace()
    (tmp_path / "other").mkdir()
    other = serve_folder(tmp_path / "other").pk
    assert found(api, "orders")["datasets"] and not found(api, "orders", project=other)["datasets"]
    assert api.get("/api/lineage/dataset/", {"project": other, "dataset": "in.csv"}).status_code == 404
    assert api.get("/api/lineage/flows/", {"project": other}).json()["results"] == []


def test_the_graph_is_bounded_links_to_files_and_keeps_text_as_text(trace, project, home, admin_client, monkeypatch):
    save(home, "odd.hpl", pipeline(query("SELECT id FROM orders"), write("<b>&x")))
    save(home, "back.hpl", pipeline(read("<b>&x.csv", "id"), write("in")))
    save(home, "look.hpl", pipeline(query("SELECT id FROM orders"), OUT))
    trace()

    def graph():
        page = admin_client.get("/lineage/", {"project": project.pk, "dataset": "dwh:orders"})
        return BeautifulSoup(page.text, "html.parser").select_one("svg.lineage")

    drawn = graph()
    assert {each.text for each in drawn.select(".dataset")} == {"in.csv", "dwh:orders", "<b>&x.csv", "out/totals_*.csv"}
    assert drawn.select_one(".reader text").text == "read by look.hpl"
    assert len(drawn.select("[marker-start]")) == 1 and not drawn.select("[style], b")
    assert f"/projects/{project.pk}/files/load.hpl?step=Insert" in [each.get("href") for each in drawn.select("a")]
    monkeypatch.setattr(limits, "LINEAGE_NODES", 1)
    assert len(graph().select(".dataset")) == 3 and "More links are not drawn" in graph().text


def test_an_arrow_gets_a_gap_in_each_column_that_it_passes():
    columns, routes = arrange("abc", [("a", "b"), ("b", "c"), ("a", "c"), ("c", "a")])
    assert [[each for each in column if not isinstance(each, Gap)] for column in columns] == [["a"], ["b"], ["c"]]
    assert routes["c", "a"] == ["a", Gap(("c", "a"), 1), "c"] and len(columns[1]) == 3
