"""Talks to a repository through the `git` program, in a folder that lasts for one sync."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from engine.masking import Mask
from jobs import limits
from jobs.errors import Refused
from jobs.models import Repository
from jobs.projects.addresses import read_address
from jobs.projects.programs import run_program

# printf is built into the shell, so the token is on no command line.
_CREDENTIAL_HELPER = r"""!answer() { printf 'username=%s\npassword=%s\n' "$SYNC_USERNAME" "$SYNC_TOKEN"; }; answer"""
# Of git's own variables, those that could not point it at another repository.
_GIT_VARIABLES_KEPT = ("GIT_SSL_", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")
_EXPLANATIONS = {
    "could not read Username": "The repository is private or does not exist: check the URL, or give a token",
    "Authentication failed": "The server refused the token",
    "Permission denied (publickey": "The server refused the SSH key",
    "Host key verification failed": "The server's host key is not the one on record. If it has truly changed, "
    "replace or clear the repository's host keys",
}


@dataclass(frozen=True)
class Clone:
    files: Path
    hash: str
    author: str
    subject: str
    submodules: list[str]


def scratch_folder() -> Path:
    folder = settings.DATA_DIR / "syncing"
    folder.mkdir(exist_ok=True)
    return folder


@contextmanager
def connect(repository: Repository) -> Iterator["Remote"]:
    with tempfile.TemporaryDirectory(dir=scratch_folder(), ignore_cleanup_errors=True) as folder:
        yield Remote(repository, Path(folder))


class Remote:
    def __init__(self, repository: Repository, folder: Path) -> None:
        self._repository, self._folder = repository, folder
        self._address = read_address(repository.url)
        self._known_hosts = folder / "known_hosts"
        self._known_hosts.write_text(repository.host_keys)
        self._environment = self._make_environment()

    @property
    def host_keys(self) -> str:
        """With the server's, if this was the first contact."""
        return self._known_hosts.read_text()

    def tip(self) -> tuple[str, str]:
        """The branch to follow, and its newest commit."""
        listing = self._git("ls-remote", "--symref", "--", self._address.url, "HEAD", "refs/heads/*")
        branches, default = {}, ""
        for line in listing.split("\n"):
            target, _, name = line.partition("\t")
            if name == "HEAD" and target.startswith("ref: "):
                default = target.removeprefix("ref: refs/heads/")
            elif name.startswith("refs/heads/"):
                branches[name.removeprefix("refs/heads/")] = target
        if not branches:
            raise Refused("The repository has no commit yet")
        # A bare repository's HEAD often names a branch that was never pushed.
        branch = self._repository.branch or default or (next(iter(branches)) if len(branches) == 1 else "")
        if branch not in branches:
            lack = f"branch '{branch}'" if branch else "default branch"
            raise Refused(f"The repository has no {lack}. It has: {', '.join(list(branches)[:20])}")
        return branch, branches[branch]

    def clone(self, branch: str) -> Clone:
        command = ("clone", "--quiet", "--no-tags", "--template=", "--single-branch", f"--branch={branch}")
        places = ("--", self._address.url, "clone")
        try:
            self._git(*command, "--depth=1", *places, seconds=limits.GIT_FETCH_SECONDS)
        except Refused as refusal:
            # A repository served as plain files can only give its whole history.
            if "does not support shallow" not in str(refusal):
                raise
            self._git(*command, *places, seconds=limits.GIT_FETCH_SECONDS)
        commit, author, subject, _ = self._git("-C", "clone", "log", "-1", "--format=%H%x00%an%x00%s%x00").split("\0")
        staged = self._git("-C", "clone", "ls-files", "--stage", "-z").split("\0")
        submodules = [line.partition("\t")[2] for line in staged if line.startswith("160000 ")]
        return Clone(self._folder.resolve() / "clone", commit, author, subject, submodules)

    def _git(self, *arguments: str, seconds: float = 0) -> str:
        seconds = seconds or limits.GIT_ANSWER_SECONDS
        try:
            done = run_program(["git", *arguments], folder=self._folder, environment=self._environment, seconds=seconds)
        except subprocess.TimeoutExpired:
            raise Refused(f"The repository did not answer within {seconds:g} s") from None
        except FileNotFoundError:
            raise Refused("git is not installed where Hop Control runs") from None
        if done.returncode:
            raise Refused(self._explain(done.stderr.decode(errors="replace")))
        return done.stdout.decode(errors="replace")

    def _explain(self, output: str) -> str:
        said = " ".join(Mask([self._repository.token])(output).replace("\0", "").split())
        for sign, explanation in _EXPLANATIONS.items():
            if sign in said:
                return explanation
        return f"git says: {said[: limits.REASON_CHARACTERS]}"

    def _make_environment(self) -> dict[str, str]:
        repository = self._repository
        configuration = [
            ("core.autocrlf", "false"),
            ("core.hooksPath", os.devnull),
            ("log.showSignature", "false"),
            ("protocol.version", "2"),
        ]
        if repository.token:
            # The first drops the machine's own helpers, which would store the token. A redirect gets nothing.
            configuration += [
                ("credential.helper", ""),
                (f"credential.{self._address.server}.helper", _CREDENTIAL_HELPER),
            ]
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("GIT_", "HOPCONTROL_", "HOP_SERVER_")) or name.startswith(_GIT_VARIABLES_KEPT)
        }
        for number, (key, value) in enumerate(configuration):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return environment | {
            "GIT_CONFIG_COUNT": str(len(configuration)),
            "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file",
            # The data folder may itself lie in a repository, whose configuration must not count.
            "GIT_CEILING_DIRECTORIES": str(self._folder.parent),
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_ASKPASS": "",
            "GIT_SSH_COMMAND": self._ssh_command(),
            "GIT_SSH_VARIANT": "ssh",
            "LC_ALL": "C",
            "SYNC_USERNAME": repository.username or "x-access-token",
            "SYNC_TOKEN": repository.token,
        }

    def _ssh_command(self) -> str:
        options = {
            "BatchMode": "yes",
            "LogLevel": "ERROR",
            "ControlPath": "none",
            "StrictHostKeyChecking": "yes" if self._repository.host_keys else "accept-new",
            "UserKnownHostsFile": _ssh_path(self._known_hosts),
            "GlobalKnownHostsFile": os.devnull,
            "HashKnownHosts": "no",
            "UpdateHostKeys": "no",
        }
        if self._repository.ssh_key:
            key = self._folder / "key"
            key.touch(0o600)
            key.write_text(self._repository.ssh_key)
            options |= {"IdentityFile": _ssh_path(key), "IdentitiesOnly": "yes", "IdentityAgent": "none"}
        return shlex.join(["ssh", *(f"-o{name}={value}" for name, value in options.items())])


def _ssh_path(path: Path) -> str:
    return '"' + str(path).replace("%", "%%") + '"'
