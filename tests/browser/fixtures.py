"""Chromium, for tests against a real `hopcontrol serve`. tests/conftest.py offers these fixtures to every test."""

from contextlib import ExitStack

import pytest

from tests.jobs.service import PASSWORD, USER
from tests.servers.programs import find_program

PATIENCE_MS = 30_000


@pytest.fixture(scope="module")
def chromium():
    """For one module only: while Playwright's event loop runs on this thread, Django refuses to use the database."""
    program = find_program("chromium-headless-shell")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def browse(chromium):
    """`browse(service)` gives a signed-in page that confirms every question.

    The test fails on a script error, a breach of the content security policy, or a 500.
    """
    faults = []
    with ExitStack() as stack:

        def open_page(service, user=USER, password=PASSWORD, *, signed_in=True, **options):
            options = {"viewport": {"width": 1440, "height": 900}, **options}
            page = stack.enter_context(chromium.new_context(base_url=service.url, **options)).new_page()
            page.set_default_timeout(PATIENCE_MS)
            page.on("dialog", lambda dialog: dialog.accept())
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
            page.on("response", lambda response: response.status == 500 and faults.append(f"500: {response.url}"))
            if not signed_in:
                return page
            # Without drawing the login page, which would double the cost of a short test.
            page.request.get("/login/")
            token = page.context.cookies()[0]["value"]
            form = {"username": user, "password": password, "csrfmiddlewaretoken": token}
            assert page.request.post("/login/", form=form, max_redirects=0).status == 302
            page.goto("/")
            return page

        yield open_page
    assert not faults


@pytest.fixture
def page(browse, service):
    """The Hop Jobs page of the shared service, as its admin."""
    return browse(service)
