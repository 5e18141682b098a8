"""Real git repositories, and servers for them on loopback: HTTP with a token, and SSH."""

import base64
import getpass
import hashlib
import json
import os
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

from tests.jobs.service import eventually
from tests.servers.programs import HOST, find_program, free_port

_AS_ADA = {
    **{f"GIT_{role}_NAME": "Ada" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "ada@example.org" for role in ("AUTHOR", "COMMITTER")},
    "GIT_CONFIG_GLOBAL": os.devnull,
}


def write_files(folder, files):
    """Text or bytes are a file's content, a Path is a link's target, and None deletes."""
    for path, content in files.items():
        place = folder / path
        place.parent.mkdir(parents=True, exist_ok=True)
        place.unlink(missing_ok=True)
        if isinstance(content, Path):
            place.symlink_to(content)
        elif isinstance(content, bytes):
            place.write_bytes(content)
        elif content is not None:
            place.write_text(content)


class Origin:
    """A bare repository, and the working copy of the developer who pushes to it."""

    def __init__(self, folder, name="etl", branch="trunk"):
        self.bare, self.copy = folder / f"{name}.git", folder / f"{name}-copy"
        self.url = self.bare.as_uri()
        self.copy.mkdir(parents=True)
        self.git("init", "--bare", f"--initial-branch={branch}", self.bare)
        self.git("init", f"--initial-branch={branch}")

    def git(self, *arguments):
        command = [find_program("git"), *arguments]
        done = subprocess.run(command, cwd=self.copy, env=os.environ | _AS_ADA, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def push(self, files, message="Change", *, force=False):
        """With `force`, the commit before it is gone from the repository for good."""
        write_files(self.copy, files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message, *(["--amend"] if force else []))
        self.git("push", "--force", self.bare, "HEAD")
        if force:
            self.git("-C", self.bare, "prune", "--expire=now")
        return self.git("rev-parse", "HEAD")

    def in_lfs(self, content):
        """Stores the content where the servers here and git-lfs itself find it. Returns the pointer to commit."""
        digest = hashlib.sha256(content.encode()).hexdigest()
        write_files(self.bare, {_lfs_path(digest): content})
        return f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {len(content.encode())}\n"

    def add_submodule(self, path, url, commit, **more):
        """For the next push."""
        (self.copy / path).mkdir(parents=True, exist_ok=True)
        self.git("update-index", "--add", "--cacheinfo", f"160000,{commit},{path}")
        for key, value in {"path": path, "url": url, **more}.items():
            self.git("config", "--file=.gitmodules", "--", f"submodule.{path}.{key}", value)


def _lfs_path(digest):
    return f"lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}"


@contextmanager
def serving_http(handler, tls=None):
    with ThreadingHTTPServer((HOST, 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http{'s' if tls else ''}://{HOST}:{server.server_port}"
        server.shutdown()


def git_http(folder, token, on_request=lambda request: None):
    """A handler that puts `git http-backend` and the batch API of Git LFS behind a password, unless it is empty."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            on_request(self)
            login = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
            if login.partition(":")[2] != token:
                self.wfile.write(b'HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm="git"\r\n')
                self.wfile.write(b"Content-Length: 0\r\n\r\n")
                return
            path, _, query = self.path.partition("?")
            if "/info/lfs/" in path:
                self.answer_for_lfs(*path.split("/info/lfs/objects/"), body)
                return
            request = {
                "GIT_PROJECT_ROOT": str(folder),
                "GIT_HTTP_EXPORT_ALL": "1",
                "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            }
            reply = subprocess.run(["git", "http-backend"], env=os.environ | request, input=body, capture_output=True)
            headers, _, content = reply.stdout.partition(b"\r\n\r\n")
            self.answer(headers.decode(), content)

        def answer_for_lfs(self, repository, wanted, body):
            bare = folder / repository.lstrip("/")
            if wanted != "batch":
                self.answer("Content-Type: application/octet-stream", (bare / _lfs_path(wanted)).read_bytes())
                return
            scheme = "https" if isinstance(self.connection, ssl.SSLSocket) else "http"
            login = {"Authorization": self.headers["Authorization"]} if token else {}
            objects = json.loads(body)["objects"]
            for each in objects:
                if (bare / _lfs_path(each["oid"])).exists():
                    address = f"{scheme}://{self.headers['Host']}{repository}/info/lfs/objects/{each['oid']}"
                    each["actions"] = {"download": {"href": address, "header": login}}
                else:
                    each["error"] = {"code": 404, "message": "Object does not exist"}
            self.answer("Content-Type: application/vnd.git-lfs+json", json.dumps({"objects": objects}).encode())

        def answer(self, headers, content):
            self.wfile.write(
                f"HTTP/1.0 200 OK\r\n{headers}\r\nContent-Length: {len(content)}\r\n\r\n".encode() + content
            )

        do_POST = do_GET

    return Handler


def make_ssh_key(file, *options):
    subprocess.run([find_program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", *options, "-f", file], check=True)
    return SimpleNamespace(private=file.read_text(), public=file.with_suffix(".pub").read_text())


@contextmanager
def running_sshd(folder, **settings):
    """Lets the present user in with the key that it gives. Programs in the folder are on that user's PATH."""
    program, port = find_program("sshd", "/usr/sbin"), free_port()
    host_key, key = make_ssh_key(folder / "host"), make_ssh_key(folder / "client")
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    options = {
        "ListenAddress": f"{HOST}:{port}",
        "HostKey": folder / "host",
        "AuthorizedKeysFile": folder / "client.pub",
        "KexAlgorithms": "curve25519-sha256",
        "PasswordAuthentication": "no",
        "KbdInteractiveAuthentication": "no",
        # With another HOME, the user's own start-up files are not run.
        "SetEnv": f'"HOME={folder}" "PATH={folder}:{os.environ["PATH"]}"',
        "PidFile": "none",
        "StrictModes": "no",
        **settings,
    }

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex((HOST, port)) == 0

    command = [program, "-D", "-e", "-f", os.devnull, *(f"-o{name}={value}" for name, value in options.items())]
    with subprocess.Popen(command) as server:
        try:
            eventually(listens)
            yield SimpleNamespace(url=f"ssh://{getpass.getuser()}@{HOST}:{port}", port=port, key=key, host_key=host_key)
        finally:
            server.terminate()
