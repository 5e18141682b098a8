"""The variable resolvers for HashiCorp Vault and OpenBao, which have the same options and the same API."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, unquote

from engine.definitions.node import Node
from engine.definitions.options import options, read_options, tag
from engine.definitions.passwords import reveal_password
from engine.definitions.variables import Variables
from engine.errors import HopError, UnsupportedError
from engine.masking import SHORTEST_GUESS
from engine.optional import require
from engine.runtime.context import RunContext
from engine.runtime.execution import Caller

VAULT_KINDS = ("Vault-Variable-Resolver", "OpenBao-Variable-Resolver")

_DEFAULT_SECONDS = 30
_PATH_AND_VERSION = re.compile(r"(.*?)(\?version=\d+)?\Z", re.DOTALL)


@options
class VaultResolver:
    address: str = tag("vaultAddress", default="")
    token: str = tag("vaultToken", default="")
    path_prefix: str = tag("pathPrefix", default="")
    namespace: str = ""
    verifies_certificate: bool = tag("verifyingSsl", default=False)
    pem_file: str = tag("pemFilePath", default="")
    pem_text: str = tag("pemString", default="")
    open_timeout: str = tag("openTimeout", default="")
    read_timeout: str = tag("readTimeout", default="")

    @classmethod
    def of(cls, stored: Node) -> "VaultResolver":
        """Refuses what a run could not do, and asks no server."""
        resolver = read_options(cls, stored)
        for option in stored.children:
            if not option.asked_for and (option.children or option.text not in ("", "false")):
                raise UnsupportedError(f"Its option '{option.name}' needs Apache Hop. Here it signs in with a token")
        require("hvac", "vault")
        return resolver

    def answer(self, path: str, key: str, caller: Caller) -> str:
        """One entry of the secret, or without a key all of it as JSON."""
        found = self._secret(path, caller)
        if key:
            if found.get(key) is None:
                raise HopError(f"The secret '{path}' has no key '{key}'. It has: {', '.join(found) or 'none'}")
            found = found[key]
        answer = found if isinstance(found, str) else _as_json(found)
        caller.execution.context.secrets.add([answer, *_texts_in(found)])
        return answer

    def _secret(self, path: str, caller: Caller) -> dict[str, Any]:
        from engine.runtime.vault_server import VaultServer  # which needs the extra

        run, variables = caller.execution, _without_own_answers(caller)
        server = VaultServer(
            address=self._address(variables),
            token=self._token(variables, run.context),
            namespace=_resolved(self.namespace, variables),
            verifies_certificate=self.verifies_certificate,
            authorities=self._authorities(variables, run.context),
            timeouts=(_seconds(self.open_timeout, variables), _seconds(self.read_timeout, variables)),
        )
        asked = server, self._path_in_url(path, variables)
        # A pipeline may resolve a text for every row. A workflow asks anew, as an action may have changed the secret.
        known = run.shared if run.kind == "pipeline" else {}
        if asked not in known:
            known[asked] = server.read(asked[1])
        return known[asked]

    def _address(self, variables: Variables) -> str:
        address = _resolved(self.address, variables)
        if not address.lower().startswith(("http://", "https://")):
            raise HopError("It needs an address that starts with https:// or http://")
        return address

    def _token(self, variables: Variables, context: RunContext) -> str:
        token = reveal_password(self.token, variables).strip()
        if not token:
            raise HopError("It has no token")
        if not re.fullmatch(r"[!-~]+", token):
            raise HopError("Its token holds a space, or a character that is not ASCII")
        context.secrets.add([token])
        return token

    def _authorities(self, variables: Variables, context: RunContext) -> bytes:
        if self.pem_file:
            return context.project.source.read(context.project.locate(_resolved(self.pem_file, variables)))
        return _resolved(self.pem_text, variables).encode()

    def _path_in_url(self, path: str, variables: Variables) -> str:
        if not path:
            raise HopError("The reference names no path")
        prefix = _resolved(self.path_prefix, variables)
        # Hop adds no slash, though the example in its manual needs one.
        whole = prefix + "/" * prefix.endswith("/data") + _resolved(path, variables)
        name, version = _PATH_AND_VERSION.findall(whole)[0]
        if ".." in unquote(name).split("/"):
            raise HopError(f"The path '{whole}' holds '..'")
        return quote(unquote(name)) + version


def _without_own_answers(caller: Caller) -> Variables:
    """A resolver's options may come from another resolver, but not from itself."""

    def ask_another(name: str, arguments: str, variables: Variables) -> str | None:
        if name == caller.name:
            raise HopError("Its options need its own answer")
        return others(name, arguments, variables) if others else None

    variables, others = caller.variables.copy(), caller.variables.resolver
    variables.resolver = ask_another
    return variables


def _texts_in(found: Any) -> Iterator[str]:
    """The values that a file may pick out of an answer, also as JSON spells them."""
    if isinstance(found, dict | list):
        for member in found.values() if isinstance(found, dict) else found:
            yield from _texts_in(member)
    elif isinstance(found, str | int | float) and not isinstance(found, bool) and len(str(found)) >= SHORTEST_GUESS:
        yield from (str(found), _as_json(str(found))[1:-1])


def _as_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _resolved(text: str, variables: Variables) -> str:
    for name in variables.unset_in(text):
        raise HopError(f"It needs ${{{name}}}, which is not set")
    return variables.resolve(text).strip()


def _seconds(text: str, variables: Variables) -> int:
    """Hop's manual says milliseconds, but Hop waits that many seconds."""
    digits = variables.resolve(text).strip()
    return (int(digits) if digits.isdecimal() else 0) or _DEFAULT_SECONDS
