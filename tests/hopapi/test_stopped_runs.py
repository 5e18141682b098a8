from tests.engine.support import START, action, save, workflow
from tests.jobs.service import eventually


def test_a_nested_pipeline_that_a_cancel_ended_is_stopped_and_so_is_its_action(hop, service):
    save(service.home, "cut.hwf", workflow(START, action("Child", "PIPELINE", filename="${PROJECT_HOME}/endless.hpl")))
    number = service.launch("cut.hwf")
    [child] = eventually(lambda: service.api("GET", f"jobs/{number}/executions/")["results"][1:])
    service.api("POST", f"jobs/{number}/cancel/")
    service.ended(number)

    def ask(kind, id):
        return hop("getExecInfo", type=kind, location="hopcontrol", id=id).json

    its_action = ask("PARENT_ID", child["uid"])
    assert [ask("STATE", id)["statusDescription"] for id in (child["uid"], its_action)] == ["Stopped", "Stopped"]
