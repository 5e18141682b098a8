from tests.engine.support import START, action, save, workflow
from tests.jobs.service import eventually


def test_a_nested_pipeline_that_a_cancel_ended_is_stopped(hop, service):
    save(service.home, "cut.hwf", workflow(START, action("Child", "PIPELINE", filename="${PROJECT_HOME}/endless.hpl")))
    number = service.launch("cut.hwf")
    [child] = eventually(lambda: service.api("GET", f"jobs/{number}/executions/")["results"][1:])
    service.api("POST", f"jobs/{number}/cancel/")
    service.ended(number)
    state = hop("getExecInfo", type="STATE", location="hopcontrol", id=child["uid"]).json
    assert state["statusDescription"] == "Stopped"
