"""`hopcontrol rotate-key`. test_backup.py rotates a used service's key on PostgreSQL, and then reads all back."""

import re
import sqlite3
from contextlib import closing

import pytest
from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.db import connection, transaction
from django.utils.crypto import salted_hmac

from hopcontrol.command import main
from hopcontrol.data_folder import DATABASE_FILE, fingerprint, random_key
from hopcontrol.rotation import rows
from jobs.access.intents import once
from jobs.models import Job, ParameterDigest, Submission
from jobs.models.digests import Digest
from jobs.models.encrypted import cipher
from jobs.records.parameters import digest_to_find, store_digests
from tests.hopcontrol.stored.folders import thaw
from tests.jobs.service import ROOT, Command

# A module that starts to use the secret key must be listed here, once rotation takes care of what it stores.
USES_OF_THE_KEY = {
    "jobs/access/changes.py": "An open form's version. Sessions end anyway",
    "jobs/access/passwords.py": "Only in memory",
    "jobs/access/throttling.py": "Counts for five minutes",
    "jobs/drafts/clipboard.py": "Only on a clipboard",
    "jobs/models/digests.py": "Its keys are kept",
    "jobs/models/encrypted.py": "Encrypted again",
    "jobs/records/parameters.py": "Made anew",
}


def test_rotation_knows_every_use_of_the_key():
    sources = (file for package in ("jobs", "hopapi") for file in (ROOT / package).rglob("*.py"))
    uses = re.compile(r"SECRET_KEY|salted_hmac|core\.signing|import signing|signed_cookie|\bcipher\(|(?i:fernet)")
    found = {
        str(file.relative_to(ROOT))
        for file in sources
        if file.parent.name != "migrations" and uses.search(file.read_text().replace("HOPCONTROL_SECRET_KEY", ""))
    }
    assert found == set(USES_OF_THE_KEY)


def test_rotation_finds_every_field_that_encrypts():
    def encrypts(field):
        try:
            return "gAAAAA" in str(
                field.get_db_prep_save(b"1" if "Binary" in type(field).__name__ else "1", connection)
            )
        except Exception:
            return False

    fields = {field for model in apps.get_models(include_auto_created=True) for field in model._meta.local_fields}
    found = {field for each in rows.encrypted_fields().values() for field in each}
    assert {str(field) for field in fields if encrypts(field)} == set(map(str, found)) > {"jobs.Job.parameters"}


@pytest.fixture
def rotate(db, settings, monkeypatch):
    monkeypatch.setattr(rows, "_ROWS_AT_ONCE", 2)
    monkeypatch.setattr(rows, "_BYTES_AT_ONCE", 2000)
    # So that the fixture puts it back.
    settings.SECRET_KEY = random_key()
    return transaction.atomic(lambda: rows.change_key(random_key()))


def test_values_digests_and_idempotency_keys_outlast_two_rotations(rotate, settings, admin_user):
    released = [salted_hmac(each.value, "text", algorithm="sha256").hexdigest() for each in Digest]
    archives = [bytes([number]) * 1000 * number for number in range(5)]
    Submission.objects.bulk_create(Submission(archive=archive) for archive in archives)

    def launch(number):
        return once(
            Job, lambda: Job.objects.create(parameters={"N": f"é{number}"}), by=admin_user, key=f"k{number}", asked=1
        )

    jobs = list(map(launch, range(5)))
    store_digests(jobs)
    old_digest = digest_to_find("N=é4")
    rotate()
    rotate()
    assert [each.archive for each in Submission.objects.order_by("pk")] == archives
    assert [(job.pk, job.parameters) for job in map(launch, range(5))] == [(job.pk, job.parameters) for job in jobs]
    assert [each.of("text") for each in Digest] == released
    assert ParameterDigest.objects.get(digest=digest_to_find("N=é4")).job == jobs[4]
    assert ParameterDigest.objects.count() == 5 and not ParameterDigest.objects.filter(digest=old_digest)


def test_a_failure_halfway_changes_nothing(rotate):
    jobs = [Job.objects.create(parameters={"N": "1"}) for _ in range(5)]
    with connection.cursor() as cursor:
        cursor.execute("UPDATE jobs_job SET parameters = 'damaged' WHERE id = %s", [jobs[4].pk])
    with pytest.raises(ImproperlyConfigured, match=f"row {jobs[4].pk} of the table jobs_job"):
        rotate()
    assert Job.objects.get(pk=jobs[0].pk).parameters == {"N": "1"}


def rotate_key(folder, *arguments, **environment):
    command = Command(folder, ["rotate-key", *arguments], environment)
    return command.process.wait(), command.output


def tokens_in(data_dir):
    with closing(sqlite3.connect(data_dir / DATABASE_FILE)) as database:
        return re.findall(r"'(gAAAAA[\w=-]+)'", "".join(database.iterdump()))


def test_a_released_folder_is_rotated_whole_and_a_rotation_that_was_cut_short_is_finished(tmp_path):
    data = thaw(ROOT / "tests/hopcontrol/stored/6233939/data-folder.json", tmp_path / "data")
    old = (data / "secret-key").read_text()
    code, output = rotate_key(tmp_path)
    new, tokens = (data / "secret-key").read_text(), tokens_in(data)
    assert code == 0 and new != old and fingerprint(new) in output and new not in output, output
    assert b"a secret of the project" in b"".join(map(cipher(new).decrypt, tokens))
    retired = data / f"secret-key.{fingerprint(old)}"
    assert retired.read_text() == old and not any(file.stat().st_mode & 0o077 for file in data.glob("secret-key*"))

    # As a kill leaves it just after the transaction.
    (data / "secret-key").rename(data / "secret-key.new")
    retired.rename(data / "secret-key")
    assert rotate_key(tmp_path) == (0, output)
    assert (data / "secret-key").read_text() == new and tokens_in(data) == tokens


def test_an_empty_database_is_not_the_services(tmp_path):
    (tmp_path / DATABASE_FILE).touch()
    (tmp_path / "secret-key").write_text("old")
    code, output = rotate_key(tmp_path, "--data-dir", tmp_path)
    assert code == 1 and "is empty" in output and (tmp_path / "secret-key").read_text() == "old"


def test_a_running_service_is_not_rotated(service, tmp_path):
    before = sorted(service.data_dir.glob("secret-key*"))
    environment = service.environment | {"HOPCONTROL_NEW_SECRET_KEY": random_key()}
    code, output = rotate_key(tmp_path, "--data-dir", service.data_dir, **environment)
    assert code == 1 and "Stop the service first" in output and sorted(service.data_dir.glob("secret-key*")) == before


@pytest.mark.parametrize("new_key", ["", "short", "x" * 50 + "\n"])
def test_a_key_in_the_environment_needs_a_good_successor(tmp_path, monkeypatch, new_key):
    monkeypatch.setenv("HOPCONTROL_SECRET_KEY", "old")
    monkeypatch.setenv("HOPCONTROL_NEW_SECRET_KEY", new_key)
    with pytest.raises(SystemExit, match="set HOPCONTROL_NEW_SECRET_KEY to the new key"):
        main(["rotate-key", "--data-dir", str(tmp_path)])
