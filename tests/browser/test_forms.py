"""One intent acts once, a stale form overwrites nothing, and what was typed is neither lost nor sent back."""

import pytest
from playwright.sync_api import expect

from tests.jobs.service import eventually


def newest(service):
    return next((job["id"] for job in service.api("GET", "jobs/?limit=1")["results"]), 0)


def choose(page, name):
    page.locator("#files").get_by_text(name, exact=True).click()
    expect(page.locator("#launch-form h3")).to_have_text(name)


def at_rest(page):
    expect(page.locator("#notices .notice").first).to_be_visible()
    expect(page.locator("[aria-busy]")).to_have_count(0)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


@pytest.fixture
def schedule(service):
    made = service.api("POST", "schedules/", name="once a leap year", file="trivial.hpl", cron="0 2 29 2 *")
    yield made
    service.api("DELETE", f"schedules/{made['id']}/")


def test_a_double_click_or_a_held_key_makes_one_job(page, service, schedule):
    first = service.run("trivial.hpl")["id"]
    choose(page, "greet")

    def hold_enter():
        page.get_by_label("Value of WHO").click()
        for _ in range(6):
            page.keyboard.down("Enter")
        page.keyboard.up("Enter")

    def tap_twice():
        for _ in range(2):
            page.get_by_label(f"Relaunch job {first}", exact=True).dispatch_event("click")
            expect(page.locator("[aria-busy]")).to_have_count(0)

    gestures = [
        lambda: page.locator("#launch-button").dblclick(delay=80),
        hold_enter,
        tap_twice,
        lambda: page.get_by_label("Run once a leap year now").dblclick(delay=80),
    ]
    for count, gesture in enumerate(gestures, start=1):
        gesture()
        expect(page.locator("#notices")).to_contain_text(f"as job {first + count}")
        at_rest(page)
        assert newest(service) == first + count


def test_a_launch_whose_answer_was_lost_is_not_made_again_by_a_second_click(page, service):
    before = newest(service)
    choose(page, "trivial")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/launch/", lose_the_answer, times=1)
    press(page, "Launch")
    expect(page.locator("#notices")).to_contain_text("not answering")
    page.locator("h1").click()
    press(page, "Launch")
    expect(page.locator("#notices")).to_contain_text(f"as job {before + 1}")
    assert newest(service) == before + 1


def test_a_stale_users_form_names_the_conflict_and_changes_nothing(page, service):
    user = service.api("POST", "users/", username="stale", password="correct horse", role="admin")
    page.goto(f"/users/{user['id']}/")
    service.api("PATCH", f"users/{user['id']}/", role="viewer", is_active=False)
    for _ in range(2):
        press(page, "Save")
        expect(page.get_by_role("alert")).to_contain_text("role is now viewer; enabled is now no")
    now = service.api("GET", f"users/{user['id']}/")
    assert (now["role"], now["is_active"]) == ("viewer", False)


def test_stale_settings_delete_no_secret_and_a_typed_one_is_never_sent_back(page, service):
    page.goto("/projects/1/settings/")
    answers = []
    page.on("response", lambda response: answers.append(response))
    press(page, "Add a secret")
    secrets = page.get_by_role("group", name="Secrets")
    secrets.get_by_label("Value").fill("typed-secret")
    press(page, "Save and check")
    expect(secrets.get_by_role("alert")).to_have_text("A value has no name.")
    expect(secrets.get_by_label("Value")).to_have_value("typed-secret")
    expect(secrets.get_by_label("Value")).to_have_css("-webkit-text-security", "disc")

    service.api("PATCH", "projects/1/settings/", secrets={"MEANWHILE": "hunter22"})
    secrets.get_by_label("Name").fill("TYPED")
    press(page, "Save and check")
    expect(page.get_by_role("alert")).to_contain_text("changed since you opened it: secrets")
    assert list(service.api("GET", "projects/1/settings/")["secrets"]) == ["MEANWHILE"]
    assert not any("typed-secret" in answer.text() for answer in answers)
    service.api("PATCH", "projects/1/settings/", secrets={})


def test_a_stale_schedule_is_not_saved(page, service, schedule):
    page.goto(f"/schedules/{schedule['id']}/edit/")
    service.api("PATCH", f"schedules/{schedule['id']}/", retries=3)
    press(page, "Save schedule")
    expect(page.get_by_role("alert")).to_contain_text("retries is now 3")


def test_max_in_parallel_shows_the_real_value_after_a_refusal_or_a_conflict(page, service):
    field = page.get_by_label("Max in parallel")
    field.fill("9999")
    press(page, "Set")
    expect(page.locator("#notices")).to_contain_text("from 0 to")
    expect(field).to_have_value("1")

    field.fill("5")
    service.api("PATCH", "queue/", max_parallel=0)
    service.launch("trivial.hpl")
    expect(page.locator("#queued")).to_have_text("1")
    press(page, "Set")
    expect(page.locator("#notices")).to_contain_text("max in parallel is now 0")
    expect(field).to_have_value("0")
    field.fill("2")
    press(page, "Set")
    eventually(lambda: service.api("GET", "queue/")["max_parallel"] == 2)


def test_a_blank_field_in_a_folded_section_is_shown(page):
    choose(page, "trivial")
    fold, retries = page.get_by_text("Priority, limits and retries"), page.get_by_label("Retries", exact=True)
    fold.click()
    retries.fill("")
    fold.click()
    press(page, "Launch")
    expect(retries).to_be_focused()
    expect(retries).to_be_visible()
