"""An SFTP server on loopback, which serves one folder as its user's home, and runs commands."""

import os
import socketserver
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from functools import cache, wraps
from pathlib import Path

import paramiko
import pytest
from paramiko import SFTP_OK, SFTPAttributes, SFTPHandle, SFTPServer

USER, PASSWORD = "hop", "p@ss/word"


class _Login(paramiko.ServerInterface):
    def check_auth_password(self, username, password):
        return paramiko.AUTH_SUCCESSFUL if (username, password) == (USER, PASSWORD) else paramiko.AUTH_FAILED

    def check_channel_request(self, kind, channel_id):
        return paramiko.OPEN_SUCCEEDED

    def check_auth_publickey(self, username, key):
        return paramiko.AUTH_SUCCESSFUL if (username, key) == (USER, user_key()) else paramiko.AUTH_FAILED

    def check_channel_exec_request(self, channel, command):
        threading.Thread(target=_execute, args=(channel, command), daemon=True).start()
        return True


@cache
def user_key():
    return paramiko.ECDSAKey.generate()


def _execute(channel, command):
    # The client ends its input once it knows that the command was accepted.
    done = subprocess.run(command, shell=True, input=channel.makefile("rb").read(), capture_output=True)
    channel.sendall(done.stdout)
    channel.sendall_stderr(done.stderr)
    channel.send_exit_status(done.returncode)
    channel.close()


def _at_home(method):
    @wraps(method)
    def call(self, path, *arguments):
        try:
            answer = method(self, self.home / path.lstrip("/"), *arguments)
        except OSError as error:
            return SFTPServer.convert_errno(error.errno)
        return SFTP_OK if answer is None else answer

    return call


class _Files(paramiko.SFTPServerInterface):
    def __init__(self, server, home):
        self.home = home

    @_at_home
    def stat(self, path):
        return SFTPAttributes.from_stat(path.stat())

    @_at_home
    def lstat(self, path):
        return SFTPAttributes.from_stat(path.lstat())

    @_at_home
    def list_folder(self, path):
        return [SFTPAttributes.from_stat(each.lstat(), each.name) for each in path.iterdir()]

    @_at_home
    def open(self, path, flags, attributes):
        handle = SFTPHandle(flags)
        mode = "ab" if flags & os.O_APPEND else "wb" if flags & os.O_WRONLY else "rb"
        handle.readfile = handle.writefile = path.open(mode, buffering=0)
        return handle

    @_at_home
    def chattr(self, path, attributes):
        SFTPServer.set_file_attr(path, attributes)

    @_at_home
    def mkdir(self, path, attributes):
        path.mkdir()

    @_at_home
    def rmdir(self, path):
        path.rmdir()

    @_at_home
    def remove(self, path):
        path.unlink()


@contextmanager
def own_keys():
    """Keeps a client away from the keys and the known hosts of whoever runs the tests. Gives its home folder."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", folder)
        patch.delenv("HOPCONTROL_KNOWN_HOSTS", raising=False)
        yield Path(folder)


@contextmanager
def sftp_server(home):
    """Gives its port."""
    with own_keys(), bare_sftp_server(home) as port:
        yield port


@contextmanager
def bare_sftp_server(home, port=0):
    """Each has a new host key. Use it within `own_keys`."""
    key, transports = paramiko.ECDSAKey.generate(), []

    class Connection(socketserver.BaseRequestHandler):
        def handle(self):
            transport = paramiko.Transport(self.request)
            transports.append(transport)
            transport.add_server_key(key)
            transport.set_subsystem_handler("sftp", SFTPServer, _Files, home)
            transport.start_server(server=_Login())
            transport.join()

    class Server(socketserver.ThreadingTCPServer):
        allow_reuse_address = True

    with Server(("127.0.0.1", port), Connection) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
            for transport in transports:
                transport.close()
