from jobs.access.audit import record

TRAIL = ["job.cancel", "job.launch", "login", "login.failed", "schedule.cancel"]


def test_the_filter_takes_a_part_of_an_action_in_any_letter_case(api, admin_client):
    for action in reversed(TRAIL):
        record("Ünal", action, f"<{action}>")
    record("ünal-2", "job.cancel", "<job.launch>")
    for asked, found in {
        "job": ["job.cancel", "job.launch"],
        "cancel": ["job.cancel", "schedule.cancel"],
        "Job.Cancel": ["job.cancel"],
        "cancel job": ["job.cancel"],
        "login": ["login"],
        "log": ["login", "login.failed"],
        "%": [],
    }.items():
        query = {"username": "üNAL", "action": asked}
        assert [entry["action"] for entry in api.get("/api/audit/", query).json()["results"]] == found
        page = admin_client.get("/audit/", query).text
        assert [action for action in TRAIL if f"&lt;{action}&gt;" in page] == found


def test_each_change_has_a_line_of_its_own(admin_client):
    record("ana", "project.settings", "etl", "variables.SQL: none → a; b; secrets.KEY: set")
    assert "<p>variables.SQL: none → a; b</p><p>secrets.KEY: set</p>" in admin_client.get("/audit/").text
