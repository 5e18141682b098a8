"""Talks to a repository through the `git` program, in a folder that lasts for one sync."""

import os
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path

from django.conf import settings
from django.db.models import F

from engine.masking import Mask
from jobs import limits
from jobs.errors import Refused, WrongState
from jobs.models import Commit, Repository
from jobs.models.repositories import NO_COMMIT
from jobs.projects.addresses import Address, read_address
from jobs.projects.programs import run_program
from jobs.projects.reach import refuse_others_repository
from jobs.projects.references import follow_reference

# printf is built into the shell, so the token is on no command line.
_CREDENTIAL_HELPER = r"""!answer() { printf 'username=%s\npassword=%s\n' "$SYNC_USERNAME" "$SYNC_TOKEN"; }; answer"""
# Of git's own variables, those that could not point it at another repository.
_GIT_VARIABLES_KEPT = ("GIT_SSL_", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")
_EXPLANATIONS = {
    "'lfs' is not a git command": "git-lfs is not installed where Hop Control runs",
    "could not read Username": "The repository is private or does not exist: check the URL, or give a token",
    "Authentication failed": "The server refused the token",
    "Permission denied (publickey": "The server refused the SSH key",
    "Host key verification failed": "The server's host key is not the one on record. If it has truly changed, "
    "replace or clear the repository's host keys",
    "refusing to update checked out branch": "The repository is a working copy that has this branch checked out. "
    "Choose another branch, or run `git config receive.denyCurrentBranch updateInstead` in it",
}
_SIGNS_OF_A_MOVED_BRANCH = ("(fetch first)", "(non-fast-forward)", "but expected", "reference already exists")
# Of the service user's own git settings, a push keeps those that say how a server is reached and trusted.
_SETTINGS_OF_A_PUSH = re.compile(r"http\.(.*\.)?(proxy|sslcainfo|sslcapath|sslverify|sslbackend|version)")


class Overtaken(WrongState):
    """Someone else was quicker to write."""


def scratch_folder() -> Path:
    folder = settings.DATA_DIR / "syncing"
    folder.mkdir(exist_ok=True)
    return folder


@contextmanager
def connect(repository: Repository) -> Iterator["Remote"]:
    with tempfile.TemporaryDirectory(dir=scratch_folder(), ignore_cleanup_errors=True) as folder:
        yield Remote(repository, Path(folder))


class Remote:
    def __init__(self, repository: Repository, folder: Path, referred: Address | None = None) -> None:
        """`referred` is where the repository's own files lead, such as a submodule."""
        self._repository, self._folder = repository, folder
        self._own = read_address(repository.url)
        self._address = referred or self._own
        self._known_hosts = folder / "known_hosts"
        if not referred:
            self._known_hosts.write_text(repository.host_keys)
        self._environment = self._make_environment()
        self._deliver_by = time.monotonic() + limits.GIT_FETCH_SECONDS

    @property
    def host_keys(self) -> str:
        """With the server's, if this was the first contact."""
        return self._known_hosts.read_text()

    def branches(self) -> tuple[dict[str, str], str]:
        """The newest commit of each, and the name of the default."""
        listing = self.git(self._folder, "ls-remote", "--symref", "--", self._address.url, "HEAD", "refs/heads/*")
        branches, default = {}, ""
        for line in listing.split("\n"):
            target, _, name = line.partition("\t")
            if name == "HEAD" and target.startswith("ref: "):
                default = target.removeprefix("ref: refs/heads/")
            elif name.startswith("refs/heads/"):
                branches[name.removeprefix("refs/heads/")] = target
        # A bare repository's HEAD often names a branch that was never pushed.
        return branches, default or (next(iter(branches)) if len(branches) == 1 else self._branch_in_service())

    def _branch_in_service(self) -> str:
        if not self._repository.project_id:
            return ""
        commits = Commit.objects.filter(project=self._repository.project_id, hash=F("project__commit"))
        return commits.values_list("branch", flat=True).first() or ""

    def tip(self) -> tuple[str, str]:
        """The branch to follow, and its newest commit."""
        branches, default = self.branches()
        if not branches:
            raise Refused(NO_COMMIT)
        branch = self._repository.branch or default
        if branch not in branches:
            lack = f"branch '{branch}'" if branch else "default branch"
            raise Refused(f"The repository has no {lack}. It has: {', '.join(list(branches)[:20])}")
        return branch, branches[branch]

    def clone(self, branch: str) -> Path:
        """Gives the folder with its files. An empty repository takes no branch."""
        command = ["clone", "--quiet", "--no-tags", "--template=", "--single-branch"]
        command += [f"--branch={branch}"] if branch else []
        places = ("--", self._address.url, "clone")
        try:
            self._fetch(self._folder, *command, "--depth=1", *places)
        except Refused as refusal:
            # A repository served as plain files can only give its whole history.
            if "does not support shallow" not in str(refusal):
                raise
            self._fetch(self._folder, *command, *places)
        return self._folder.resolve() / "clone"

    def push(self, clone: Path, arguments: list[str]) -> None:
        """With the project's token or key alone. What the service's user signs in with may open every team's."""
        settings = (each.partition("\n") for each in self.git(self._folder, "config", "--list", "--null").split("\0"))
        kept = [f"{key}={value}" for key, _, value in settings if _SETTINGS_OF_A_PUSH.fullmatch(key)]
        bare = copy(self)
        bare._environment = {name: value for name, value in self._environment.items() if name != "NETRC"} | {
            "HOME": str(self._folder),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_SSH_COMMAND": f"{self._ssh_command()} -F {os.devnull} -oPreferredAuthentications=publickey",
        }
        bare._fetch(clone, *(word for each in kept for word in ("-c", each)), "push", *arguments)

    def refusal(self, output: str) -> Refused:
        if any(sign in output for sign in _SIGNS_OF_A_MOVED_BRANCH):
            return Overtaken("Others keep pushing to the branch. Try again")
        return Refused(self._explain(output))

    def referred_to(self, url: str) -> "Remote":
        referred = follow_reference(url, base=self._address, own=self._own)
        refuse_others_repository(self._repository, referred)
        remote = Remote(self._repository, self._folder, referred)
        remote._deliver_by = self._deliver_by
        return remote

    def check_out(self, commit: str, folder: Path) -> None:
        """In place of `git submodule`, which would obey the rest of .gitmodules and bring all that it names."""
        hashes = "sha256" if len(commit) == 64 else "sha1"
        self.git(folder, "init", "--quiet", "--template=", f"--object-format={hashes}")
        self.git(folder, "remote", "add", "--", "origin", self._address.url)
        try:
            self._fetch(folder, "fetch", "--quiet", "--no-tags", "--depth=1", "origin", commit)
        except Refused as refusal:
            # Not every server gives out a single commit.
            if not any(sign in str(refusal) for sign in ("does not support shallow", "unadvertised object")):
                raise
            self._fetch(folder, "fetch", "--quiet", "--tags", "origin")
        self._fetch(folder, "checkout", "--quiet", "--detach", commit)

    def fetch_from_lfs(self, top: Path, paths: list[str]) -> None:
        """Into the .git folder of `top`."""
        settings = self.committed_settings(top, ".lfsconfig")
        url = settings.get("lfs.url") or settings.get("remote.origin.lfsurl")
        remote = self.referred_to(url) if url else self
        # git-lfs reads this empty .lfsconfig in place of the repository's, which could include any local file.
        (elsewhere := self._folder / "lfs").mkdir(exist_ok=True)
        (elsewhere / ".lfsconfig").touch()
        options = [f"--git-dir={top}/.git", f"--work-tree={elsewhere}"]
        options += ["-c", f"lfs.url={remote._address.url}"] if url else []
        # A pattern cannot hold these signs as they are.
        patterns = ",".join("/" + re.sub(r"[][,*\\\s]", "?", path) for path in paths)
        remote._fetch(elsewhere, *options, "lfs", "fetch", f"--include={patterns}", "--exclude=", "origin", "HEAD")

    def committed_settings(self, top: Path, name: str) -> dict[str, str]:
        """Of a file in the form of git's configuration. No link or include in it is followed."""
        if not os.path.lexists(top / name):
            return {}
        listing = self.git(top, "config", "--no-includes", f"--blob=HEAD:{name}", "--list", "--null")
        return dict(each.partition("\n")[::2] for each in listing.split("\0"))

    def git(self, folder: Path, *arguments: str) -> str:
        return self._run(folder, arguments, limits.GIT_ANSWER_SECONDS, f"answer within {limits.GIT_ANSWER_SECONDS:g} s")

    def _fetch(self, folder: Path, *arguments: str) -> None:
        seconds = self._deliver_by - time.monotonic()
        self._run(folder, arguments, seconds, f"deliver within {limits.GIT_FETCH_SECONDS:g} s")

    def _run(self, folder: Path, arguments: tuple[str, ...], seconds: float, in_time: str) -> str:
        try:
            done = run_program(["git", *arguments], folder=folder, environment=self._environment, seconds=seconds)
        except subprocess.TimeoutExpired:
            raise Refused(f"The repository did not {in_time}") from None
        except FileNotFoundError:
            raise Refused("git is not installed where Hop Control runs") from None
        if done.returncode:
            raise self.refusal(done.stderr.decode(errors="replace"))
        return done.stdout.decode(errors="replace")

    @property
    def _is_foreign(self) -> bool:
        return self._address.server != self._own.server

    def _explain(self, output: str) -> str:
        said = " ".join(Mask([self._repository.token, self._address.password])(output).replace("\0", "").split())
        if self._is_foreign and any(sign in said for sign in ("could not read Username", "credentials for")):
            return f"{self._address.server} wants a login, and only the repository's own server is given one"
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
            ("lfs.transfer.maxretries", "2"),
            # Files in Git LFS come later, once their size is known.
            *(("filter.lfs.process", ""), ("filter.lfs.smudge", ""), ("filter.lfs.required", "false")),
        ]
        # Another server gets only the login in its own URL.
        address = self._address
        user, token = (address.user, address.password) if self._is_foreign else (repository.username, repository.token)
        if token or self._is_foreign:
            # Drops the machine's own helpers, which would store the token.
            configuration.append(("credential.helper", ""))
        if token:
            # A redirect gets nothing.
            configuration.append((f"credential.{address.server}.helper", _CREDENTIAL_HELPER))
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
            "SYNC_USERNAME": user or "x-access-token",
            "SYNC_TOKEN": token,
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
