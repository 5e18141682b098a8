import re

import pytest
import urllib3

from hopcontrol.command import main
from jobs.access.users import reset_password
from jobs.errors import Refused
from tests.jobs.service import Command


def test_a_locked_out_admin_gets_a_new_password_while_the_service_runs(service, tmp_path):
    def status_with(password):
        headers = urllib3.make_headers(basic_auth=f"forgetful:{password}")
        return service.request("GET", "/api/users/", headers=headers).status

    user = service.api("POST", "users/", username="forgetful", password="long forgotten", role="admin")
    assert [status_with("a guess") for _ in range(6)][-1] == 429
    command = Command(tmp_path, ["reset-password", "forgetful", "--data-dir", service.data_dir], service.environment)
    assert command.process.wait(60) == 0, command.output
    assert status_with(password := re.search(r"with the password (\S+)", command.output)[1]) == 200
    (entry,) = service.api("GET", "audit/?username=hopcontrol reset-password")["results"]
    assert (entry["subject"], entry["detail"]) == ("forgetful", "password: changed")
    assert password not in service.output
    service.api("DELETE", f"users/{user['id']}/")


@pytest.mark.parametrize(
    ("folder", "database", "refusal"),
    [("absent", "", "does not exist"), (".", "", "has no database"), (".", "postgres://", "has no secret key")],
)
def test_a_wrong_data_folder_is_refused_and_left_as_it_is(tmp_path, monkeypatch, folder, database, refusal):
    monkeypatch.setenv("DATABASE_URL", database)
    with pytest.raises(SystemExit, match=refusal):
        main(["reset-password", "admin", "--data-dir", str(tmp_path / folder)])
    assert not list(tmp_path.iterdir())


def test_a_forgotten_name_is_answered_with_those_of_the_admins(make_user):
    make_user("admin", "boss")
    with pytest.raises(Refused, match="No enabled user is called 'admin'. The admins are: boss"):
        reset_password("admin", by="a test")
