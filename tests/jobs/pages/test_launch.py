import pytest
from lxml import html

from engine.masking import MASK
from jobs.models import LAUNCH_OPTIONS, Job

USUAL = {
    "pools": [],
    "run_configuration": "local",
    "log_level": "Basic",
    "priority": 0,
    "retries": 0,
    "retry_delay_seconds": 60,
}


@pytest.fixture
def greet(project):
    return project.files.get(path="greet.hwf")


def launch(client, file, pairs=(), **fields):
    rows = {"parameters-name": [name for name, _ in pairs], "parameters-value": [value for _, value in pairs]}
    return client.post(f"/files/{file.pk}/launch/", USUAL | rows | fields)


def test_the_form_starts_from_the_files_parameters_and_the_servers_level(admin_client, greet, settings):
    settings.JOB_LOG_LEVEL = "Detailed"
    form = html.fromstring(admin_client.get(f"/files/{greet.pk}/launch/").text)
    assert form.xpath("//fieldset/div/input/@value") == ["WHO"]
    assert form.xpath("//fieldset/div/textarea/text()") == ["\nworld"]
    assert (form.fields["log_level"], form.fields["run_configuration"]) == ("Detailed", "local")


def test_a_launch_carries_every_option(admin_client, greet):
    options = {"log_level": "Rowlevel", "priority": 7, "time_limit_seconds": 90, "memory_limit_mb": 512, "retries": 2}
    options["retries_continue"] = True
    launch(admin_client, greet, [(" WHO ", " two\r\nlines "), ("", ""), ("EMPTY", "")], **options)
    job = Job.objects.get()
    assert {name: getattr(job, name) for name in LAUNCH_OPTIONS} == USUAL | options | {
        "file": "greet.hwf",
        "parameters": {"WHO": " two\nlines ", "EMPTY": ""},
    }
    assert (job.trigger, job.started_by) == ("page", "admin")


@pytest.mark.parametrize(
    ("pairs", "fields", "error"),
    [
        ([("A", "kept"), ("A", "2")], {}, "A is given twice."),
        ([("", "kept")], {}, "A value has no name."),
        ([("A", "kept")], {"priority": 1000}, "less than or equal to 100"),
    ],
)
def test_a_bad_launch_says_why_and_sends_back_nothing_that_was_typed(admin_client, greet, pairs, fields, error):
    reply = launch(admin_client, greet, pairs, **fields)
    assert error in reply.text
    assert "kept" not in reply.text
    assert not Job.objects.exists()


def test_an_untouched_default_is_not_sent_and_a_secret_one_is_masked(admin_client, greet):
    greet.parameters.append({"name": "DB_PASSWORD", "default": "hunter22", "description": ""})
    greet.save()
    assert "hunter22" not in admin_client.get(f"/files/{greet.pk}/launch/").text
    launch(admin_client, greet, [("WHO", "world"), ("DB_PASSWORD", MASK)])
    assert Job.objects.get().parameters == {}


def test_a_typed_secret_reaches_the_job_but_not_its_page(admin_client, greet):
    launch(admin_client, greet, [("DB_PASSWORD", "hunter22")])
    job = Job.objects.get()
    assert job.parameters == {"DB_PASSWORD": "hunter22"}
    assert "hunter22" not in admin_client.get(f"/jobs/{job.pk}/").text


def test_the_list_is_searched_by_every_word_and_says_why_a_file_cannot_run(admin_client, project):
    found = admin_client.get("/files/?search=HPL+brok").text
    assert found.count('type="radio"') == 1
    assert "Cannot run: " in found and "not well-formed XML" in found
    assert "No file matches" in admin_client.get("/files/?search=%25").text


def test_the_password_in_a_url_is_masked_and_a_mask_never_takes_its_place(admin_client, greet):
    url = "sftp://ann:hunter22@host/in"
    greet.parameters.append({"name": "SOURCE", "default": url, "description": ""})
    greet.save()
    edited = launch(admin_client, greet, [("SOURCE", f"sftp://ann:{MASK}@elsewhere/in")])
    assert "Type it again" in edited.text and not Job.objects.exists()
    launch(admin_client, greet, [("OTHER", url)])
    job = Job.objects.get()
    assert job.parameters == {"OTHER": url}
    addresses = [
        f"/files/{greet.pk}/launch/",
        f"/jobs/{job.pk}/",
        "/api/jobs/",
        f"/api/projects/{job.project_id}/files/",
    ]
    for address in addresses:
        shown = admin_client.get(address).text
        assert f"ann:{MASK}@host" in shown and "hunter22" not in shown
