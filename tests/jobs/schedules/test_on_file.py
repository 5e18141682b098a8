import os
import socket
from urllib.parse import quote

import pytest
from django.utils import timezone

from engine.definitions.job_dates import FILE
from engine.definitions.variables import Variables
from engine.locations import locate
from jobs import limits
from jobs.models import Alert, FileWatch, Job, Preferences, Project, ProjectSettings, Status, WrittenHome
from jobs.process.specification import Specification
from jobs.projects.lister import ListedFile, Lister
from jobs.schedules.awaited import awaited_files
from jobs.schedules.editing import change_schedule
from jobs.schedules.file_marks import store_failure, store_listing
from jobs.schedules.file_watching import due_watches, look
from tests.jobs.schedules.support import NOON, at
from tests.jobs.support import relaunch, someone
from tests.servers.sftp import PASSWORD, USER, sftp_server


def file(name, size=1, second=1):
    return ListedFile(name, size, int(at(seconds=second).timestamp() * 1000), name, name)


def files_of(schedule):
    return [job.parameters[FILE] for job in schedule.jobs.order_by("id")]


@pytest.fixture
def inbox(make_schedule):
    return make_schedule(name="inbox", on_file="in/*.csv", parameters={"WHO": "me"})


@pytest.fixture
def finds(inbox):
    """A listing, so many seconds after the schedule was saved."""

    def find(second, *files):
        store_listing(FileWatch.objects.get(), list(files), at(seconds=second), at(seconds=second))
        return files_of(inbox)

    return find


@pytest.fixture
def listing(tmp_path, monkeypatch):
    home = tmp_path / "home [1]"
    home.mkdir()
    monkeypatch.chdir(home)

    def list_files(glob, **supplied):
        answer = Lister(Specification(home, **supplied)).answer(glob)
        return answer.get("failure") or {each.path: each for each in answer["files"]}

    return list_files


def test_each_version_gets_one_job_once_it_has_stopped_growing(inbox, finds):
    assert finds(1, file("a")) == finds(12, file("a", size=2)) == finds(21, file("a", size=2)) == []
    assert finds(22, file("a", size=2)) == finds(40, file("a", size=2)) == ["a"]
    changed = file("a", size=2, second=45)
    finds(50, changed)
    assert finds(60, changed) == ["a", "a"]
    # It is moved away, and the very same file comes back.
    finds(70), finds(80, changed)
    assert finds(90, changed) == ["a", "a", "a"]
    assert relaunch(inbox.jobs.first()).parameters == {"WHO": "me", FILE: "a"}


def test_only_what_was_there_before_it_was_saved_is_left_alone(inbox, finds):
    old, just_in, moved_in = file("old", second=-1), file("just in", second=0), file("moved in", second=-99)
    finds(5, old, just_in), finds(15, old, just_in, moved_in)
    assert finds(25, old, just_in, moved_in) == ["just in", "moved in"]
    change_schedule(inbox, now=at(seconds=30), by=someone(), on_file="in/*")
    for second in (31, 41):
        assert len(finds(second, old, just_in, moved_in, file("wider", second=20))) == 2
    assert awaited_files(inbox).left_alone == 2


def test_many_files_wait_for_room_oldest_first(inbox, finds, monkeypatch):
    monkeypatch.setattr(limits, "ACTIVE_JOBS_OF_A_SCHEDULE", 2)
    files = [file("a", second=3), file("b", second=1), file("c", second=2)]
    finds(5, *files), finds(15, *files)
    assert finds(25, *files) == ["b", "c"] and awaited_files(inbox).next_names == ["a"]
    Job.objects.update(status=Status.COMPLETED)
    assert finds(35, *files) == ["b", "c", "a"] and not inbox.skips.exists()


def test_of_two_workers_that_look_at_once_one_counts(inbox, finds):
    finds(1, file("a"))
    first, second, late = (FileWatch.objects.get() for _ in range(3))
    for watch in (first, second):
        store_listing(watch, [file("a")], at(seconds=11), at(seconds=12))
    store_listing(late, [], at(seconds=0), at(seconds=13))
    finds(30, file("a"))
    assert finds(40, file("a")) == ["a"]


def test_files_that_come_while_it_is_disabled_get_their_jobs_afterwards(inbox, finds):
    finds(1)
    change_schedule(inbox, now=at(seconds=2), by=someone(), enabled=False)
    assert not due_watches(at(1), at(1)) and finds(20, file("a")) == finds(30, file("a")) == []
    change_schedule(inbox, now=at(seconds=40), by=someone(), enabled=True)
    finds(41, file("a"))
    assert finds(51, file("a")) == ["a"]


def test_a_listing_that_fails_is_one_trouble_and_makes_no_file_new(inbox, finds):
    Preferences.objects.update_or_create(pk=1, defaults={"alert_emails": "ops@example.org"})
    finds(1, file("a")), finds(11, file("a"))
    for second in (20, 30):
        store_failure(FileWatch.objects.get(), "No route to host", at(seconds=second))
    assert awaited_files(inbox).error == "No route to host"
    finds(40, file("a"))
    assert finds(50, file("a")) == ["a"] and not awaited_files(inbox).error
    assert list(Alert.objects.order_by("id").values_list("event", flat=True)) == ["trouble", "resolved"]


def test_a_worker_that_lacks_the_home_only_says_so_after_a_while(project, inbox):
    WrittenHome.objects.create(project=project, identity="elsewhere", host="far")
    assert due_watches(at(minutes=1), NOON) == due_watches(at(1), started_at=at(1)) == []
    look(*due_watches(at(1), started_at=NOON))
    assert "written on far" in awaited_files(inbox).error


def test_a_server_that_never_answers_is_given_up(make_schedule, monkeypatch):
    monkeypatch.setattr(limits, "LISTING_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        schedule = make_schedule(on_file=f"sftp://ann:hunter22@127.0.0.1:{silent.getsockname()[1]}/*")
        look(FileWatch.objects.get())
    assert awaited_files(schedule).error == "Listing the files took more than 0.3 s"


def test_files_in_a_git_projects_home_keep_its_jobs_on_that_machine(project, make_schedule, settings, tmp_path):
    schedule = make_schedule(now=timezone.now(), on_file="${INBOX}/*.csv")
    settings.DATA_DIR = tmp_path
    Project.objects.update(folder="")
    project.refresh_from_db()
    ProjectSettings.objects.create(project=project, variables={"INBOX": "in"})
    (project.home / "in").mkdir(parents=True)
    (project.home / "in/a.csv").touch()
    look(FileWatch.objects.get())
    assert not awaited_files(schedule).error and FileWatch.objects.get().files.get().name == "in/a.csv"
    assert WrittenHome.objects.get().project == project


def test_a_password_in_the_glob_is_shown_nowhere_and_survives_an_edit(api, admin_client, make_schedule):
    schedule = make_schedule(on_file="sftp://ann:hunter22@127.0.0.1/*.csv")
    address = f"/schedules/{schedule.pk}/"
    shown = api.get(f"/api{address}").json()
    assert api.patch(f"/api{address}", shown | {"name": "new"}, format="json").status_code == 200
    for page in ("/", address, f"{address}edit/", f"/api{address}", "/audit/"):
        text = admin_client.get(page).text
        assert "ann:********@" in text and "hunter22" not in text
    schedule.refresh_from_db()
    assert "hunter22" in schedule.on_file


@pytest.mark.parametrize(
    ("glob", "found"),
    [
        ("in/*.csv", ["in/a.csv"]),
        ("${PROJECT_HOME}/in/?.*", ["in/a.csv", "in/b.txt"]),
        ("in/*/*.csv", ["in/x.csv/c.csv"]),
        ("**/**/*.csv", ["in/a.csv", "in/x.csv/c.csv", "in/x.csv/y/d.csv"]),
        ("in/x.csv/**", ["in/x.csv/c.csv", "in/x.csv/y/d.csv"]),
        ("in/.*", ["in/.a.csv"]),
        ("in/late.csv", []),
    ],
)
def test_a_glob_matches_as_in_a_shell(listing, glob, found):
    os.makedirs("in/x.csv/y")
    for name in ("a.csv", "b.txt", ".a.csv", "x.csv/c.csv", "x.csv/y/d.csv"):
        open(f"in/{name}", "w").close()
    os.symlink("gone", "in/broken.csv")
    os.symlink("..", "in/x.csv/y/up")
    assert sorted(listing(glob)) == found


def test_what_cannot_be_listed_is_no_empty_folder(listing, monkeypatch):
    assert "in: No such file" in listing("in/*")
    assert listing("${INBOX}/*") == "The project has no variable INBOX"
    monkeypatch.setattr(limits, "WATCHED_FILES", 1)
    os.mknod("a"), os.mknod("b")
    assert "More than 1 files" in listing("*")


def test_a_files_name_stays_text(listing, tmp_path):
    names = ["März (1).csv", "${KEY}", "%%KEY%%", "$[41]", "#{a:b}", "a';b`c`|d", "a\\b%20", "a\nb", "\udcff"]
    for name in names:
        (tmp_path / name).write_bytes(ascii(name).encode())
    addresses = {os.path.basename(path): each.address for path, each in listing(f"{tmp_path}/*").items()}
    assert addresses["März (1).csv"] == f"{tmp_path}/März (1).csv"
    for name in names:
        assert not set(addresses[name]) & set("$'`;|\n\\#")
        opened = locate(Variables(KEY="secret", FILE=addresses[name]).resolve("${FILE}"))
        assert opened.resolved().read_bytes() == ascii(name).encode()


def test_sftp_is_listed_with_the_projects_secret_which_stays_a_variable(listing, tmp_path):
    (tmp_path / "a $b.csv").write_text("abc")
    secrets = {"KEY": quote(PASSWORD, safe="")}
    with sftp_server(tmp_path) as port:
        glob = f"sftp://{USER}:${{KEY}}@127.0.0.1:{port}/*.csv"
        (found,) = listing(glob, secrets=secrets).values()
        assert (found.size, found.address) == (3, glob.replace("*", "a %24b"))
        assert locate(Variables(secrets).resolve(found.address)).read_bytes() == b"abc"
        failure = listing(glob, secrets={"KEY": "wrong one"})
    assert "127.0.0.1" in failure and "wrong one" not in failure


def test_on_s3_a_folder_without_files_is_empty_and_a_missing_bucket_fails(listing, s3):
    assert listing(f"{s3}/in/*.csv") == {}
    with locate(f"{s3}/in/2027/a.csv").open("wb") as content:
        content.write(b"abc")
    (found,) = listing(f"{s3}/in/**/*.csv").values()
    assert (found.size, found.address) == (3, f"{s3}/in/2027/a.csv")
    assert "No such file" in listing("s3://absent/in/*.csv")
