from playwright.sync_api import expect


def test_an_admin_adds_a_user_who_makes_and_revokes_a_token(page, service):
    page.get_by_role("link", name="Users").click()
    page.get_by_label("Username").fill("olga")
    page.get_by_label("Password", exact=True).fill("her own password")
    page.get_by_label("Role").select_option("operator")
    page.get_by_role("button", name="Add user").click()
    expect(page.get_by_role("row", name="olga")).to_contain_text("Operator")

    page.get_by_label("Sign out").click()
    page.wait_for_url("/login/")
    page.get_by_label("Username").fill("olga")
    page.get_by_label("Password").fill("her own password")
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("/")
    expect(page.get_by_role("link", name="Users")).to_have_count(0)
    page.get_by_role("link", name="olga").click()
    page.get_by_label("Name").fill("Airflow")
    page.get_by_role("button", name="Create token").click()
    bearer = {"Authorization": f"Bearer {page.locator('#secret').text_content()}"}
    assert service.request("GET", "/api/users/me/", headers=bearer).json()["username"] == "olga"
    page.get_by_role("button", name="Revoke").click()
    expect(page.locator("#tokens")).to_contain_text("No tokens yet")
    assert service.request("GET", "/api/users/me/", headers=bearer).status == 401

    trail = service.api("GET", "audit/?username=olga")["results"]
    assert [entry["action"] for entry in trail] == ["token.revoke", "token.create", "login"]


def test_the_workers_page_follows_jobs_and_a_scheduled_task_can_be_run(page, service):
    page.get_by_role("link", name="Workers").click()
    expect(page.locator("#workers")).to_contain_text("Taking jobs")
    expect(page.locator("#workers")).to_contain_text(f"#{service.launch('endless.hpl')} endless")
    page.get_by_role("link", name="Scheduled tasks").click()
    page.get_by_role("button", name="Run now").first.click()
    expect(page.locator("#notices")).to_contain_text("Sent to a worker")


def test_the_rest_reference_works_from_the_service_alone(page, service):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto("/api/docs/#/queue/queue_retrieve")
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("max_parallel")
    assert [url for url in fetched if not url.startswith((service.url, "data:"))] == []


def test_a_form_is_sent_once_however_often_its_button_is_pressed(page):
    page.goto("/projects/new/")
    page.get_by_label("Git URL").fill("file:///slow")
    unanswered = []
    page.route("**/projects/new/", lambda route: unanswered.append(route))
    page.evaluate("""async () => {
        for (let press = 0; press < 3; press++) {
            document.querySelector("main form").requestSubmit();
            await new Promise((resume) => setTimeout(resume, 100));
        }
    }""")
    assert len(unanswered) == 1
