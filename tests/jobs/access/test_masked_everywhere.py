from engine.masking import MASK

URL = "jdbc:sqlserver://h;user=ann;password=correct swordfish"
SHOWN = f"jdbc:sqlserver://h;user=ann;password={MASK}"


def test_a_secret_within_a_parameter_shows_nowhere(service):
    job = service.run("greet.hwf", parameters={"WHO": URL})
    again = service.ended(service.api("POST", f"jobs/{job['id']}/relaunch/")["id"])
    assert job["parameters"] == again["parameters"] == {"WHO": SHOWN}
    assert f"Hello {SHOWN}" in service.log(again["id"])
    own = f"/api/jobs/{job['id']}"
    for path in (f"{own}/log/", f"{own}/executions/0/", "/api/jobs/", "/api/audit/", "/hop/status?xml=Y"):
        reply = service.request("GET", path)
        assert reply.status == 200 and b"swordfish" not in reply.data, path
