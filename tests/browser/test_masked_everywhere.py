from engine.masking import MASK
from tests.engine.support import START, action, workflow

URL = "jdbc:sqlserver://h;user=ann;password=correct swordfish"
SHOWN = f"jdbc:sqlserver://h;user=ann;password={MASK}"


def test_a_secret_within_a_parameter_shows_nowhere(service, page):
    gives_up = action("Give up", "ABORT", message="Cannot reach ${URL} today")
    (service.home / "unreachable.hwf").write_text(workflow(START, gives_up, parameters={"URL": ""}))
    job = service.run("unreachable.hwf", parameters={"URL": URL}, log_level="Detailed")
    assert job["parameters"] == {"URL": SHOWN} and f"Cannot reach {SHOWN} today" in job["reason"]
    own, on_hop = f"/jobs/{job['id']}", f"/hop/workflowStatus?name={job['name']}"
    for path in (f"{own}/", f"/api{own}/log/", f"/api{own}/executions/0/", "/api/jobs/", on_hop):
        shown = page.request.get(path).text()
        assert MASK in shown and "swordfish" not in shown, path
