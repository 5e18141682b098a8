import hashlib
import subprocess
import sys

from django.contrib.auth.models import User

from hopapi.password_file import import_users
from jobs.access.grants import role_in_all_projects
from jobs.access.passwords import user_with_password
from tests.jobs.service import ROOT

LINES = [
    "# Hop's own",
    "cluster: OBF:1v8w1uh21z7k1ym71z7i1ugo1v9q,default",
    "plain = pässword , other, default",
    f"hashed: MD5:{hashlib.md5(b'secret').hexdigest()},default",
    "old: CRYPT:adpexzg3FUZAk,default",
    "short: CRYPT:adpexzg,default",
    "roleless: secret",
    "cut: OBF:1v8w1u,default",
    "viewer: taken,default",
]


def test_users_keep_their_passwords_and_those_left_out_are_named(make_user, settings):
    wrappers = (f"hopapi.password_file.Wrapped{kind}Hasher" for kind in ("MD5", "Crypt"))
    settings.PASSWORD_HASHERS = [*settings.PASSWORD_HASHERS, *wrappers]
    make_user("viewer")

    refusals = {each.username: each.refusal for each in import_users("\r\n".join(LINES), "operator") if each.refusal}

    assert list(refusals) == ["short", "roleless", "cut", "viewer"]
    assert "CRYPT" in refusals["short"] and "already exists" in refusals["viewer"]
    assert user_with_password("old", "admim", "here") is None
    for name, password in (("cluster", "cluster"), ("plain", "pässword"), ("hashed", "secret"), ("old", "admin")):
        assert role_in_all_projects(user_with_password(name, password, "here")) == "operator"
    assert not User.objects.get(username="hashed").password.startswith("pbkdf2_jetty_md5")
    assert user_with_password("viewer", "taken", "here") is None


def test_the_command_adds_users_to_a_running_service(service, hop, tmp_path):
    (tmp_path / "hop.pwd").write_text(LINES[1], "utf-8-sig")
    command = [sys.executable, "-m", "hopcontrol", "import-users", tmp_path / "hop.pwd", "--data-dir", service.data_dir]
    done = subprocess.run(command, cwd=ROOT, env=service.process.environ(), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "cluster: added as developer\n"), done.stderr
    assert hop("status", headers={"authorization": "Basic Y2x1c3RlcjpjbHVzdGVy"})["statusdesc"] == "Online"
