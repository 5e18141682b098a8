"""A throw-away Vault, which keeps its secrets in memory and listens both with and without TLS."""

import os
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import urllib3

from tests.servers.certificates import make_private_authority
from tests.servers.programs import HOST, find_program, free_port, server_folder, serving

ROOT_TOKEN = "the-root-token"


@dataclass
class Vault:
    url: str
    tls_url: str
    authority: Path

    def call(self, method, path, **body):
        headers = {"X-Vault-Token": ROOT_TOKEN}
        reply = urllib3.request(method, f"{self.url}/v1/{path}", json=body or None, headers=headers, retries=False)
        assert reply.status < 300, reply.data
        return reply.data and reply.json()

    def store(self, name, **entries):
        self.call("POST", f"secret/data/{name}", data=entries)

    def answers(self):
        try:
            self.store("ready", ready="yes")
        except (urllib3.exceptions.HTTPError, AssertionError):
            return False
        return True


@contextmanager
def running_vault():
    """The one on the PATH, or else under VAULT_HOME."""
    program = find_program("vault", *(Path(home, "bin") for home in [os.environ.get("VAULT_HOME")] if home))
    plain, secure = f"{HOST}:{free_port()}", f"{HOST}:{free_port()}"
    with server_folder() as folder:
        make_private_authority(folder)
        files = 'tls_cert_file = "server.pem"\ntls_key_file = "server-key.pem"'
        (folder / "vault.hcl").write_text(
            f'disable_clustering = true\nlistener "tcp" {{\naddress = "{secure}"\n{files}\n}}\n'
        )
        vault = Vault(f"http://{plain}", f"https://{secure}", folder / "ca.pem")
        command = ["env", "-i", f"HOME={folder}", program, "server", "-dev", "-dev-no-store-token", "-config=vault.hcl"]
        command += [f"-dev-listen-address={plain}", f"-dev-root-token-id={ROOT_TOKEN}"]
        with serving(folder, command, answers=vault.answers):
            yield vault
