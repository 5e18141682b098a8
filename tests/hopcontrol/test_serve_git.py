from tests.jobs.projects.support import saying
from tests.jobs.service import eventually
from tests.servers.git import Origin, git_http, serving_http


def test_serve_follows_a_repository_on_its_timer(start_service, tmp_path):
    origin = Origin(tmp_path)
    first = origin.push({"main.hwf": saying("first")})
    with serving_http(git_http(tmp_path, "the token")) as server:
        service = start_service("--git", f"{server}/etl.git", HOPCONTROL_GIT_TOKEN="the token")
        assert service.run("main.hwf")["commit"] == first
        service.api("PATCH", "projects/1/", repository={"sync_seconds": 1})
        second = origin.push({"main.hwf": saying("second")})
        eventually(lambda: service.api("GET", "projects/1/")["commit"] == second)
    assert "second" in service.log(service.run("main.hwf")["id"])
