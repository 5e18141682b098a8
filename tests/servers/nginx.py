"""A throw-away nginx."""

import signal
import socket
from contextlib import contextmanager

from tests.servers.certificates import make_certificate
from tests.servers.programs import HOST, find_program, server_folder, serving


@contextmanager
def running_nginx(port, server_block):
    """The block finds cert.pem and key.pem in its folder. Yields the path of the first."""
    program = find_program("nginx", "/usr/sbin")
    spools = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))

    def answers():
        with socket.socket() as probe:
            return probe.connect_ex((HOST, port)) == 0

    with server_folder() as folder:
        make_certificate(folder)
        (folder / "nginx.conf").write_text(
            f"daemon off; pid nginx.pid; events {{}} http {{ access_log off; {spools} {server_block} }}"
        )
        for name in ("nginx.conf", "cert.pem", "key.pem"):
            (folder / name).chmod(0o644)
        command = [program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
        with serving(folder, command, answers=answers, stop=signal.SIGTERM):
            yield folder / "cert.pem"
