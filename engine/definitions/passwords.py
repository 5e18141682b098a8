"""Hop's `Encrypted` passwords, which are only obscured: anyone who has the file can read them."""

from collections.abc import Mapping

from engine.definitions.variables import Variables
from engine.errors import UnsupportedError

_PREFIX = "Encrypted "
_SEED = 933910847463829827159347601486730416058


def reveal_password(stored: str, variables: Variables) -> str:
    text = variables.resolve(stored)
    if text.startswith(("AES ", "AES2 ")) and variables.get("HOP_PASSWORD_ENCODER_PLUGIN", "").startswith("AES"):
        raise UnsupportedError("Passwords from Hop's AES encoder cannot be read: put the password in a variable")
    if not text.startswith(_PREFIX):
        return text
    try:
        number = int(text.removeprefix(_PREFIX), 16) ^ _seed(variables)
    except ValueError:
        return ""
    size = (number if number >= 0 else ~number).bit_length() // 8 + 1
    return number.to_bytes(size, signed=True).decode(errors="replace") if number else ""


def obscure_password(password: str) -> str:
    return f"{_PREFIX}{int.from_bytes(password.encode(), signed=True) ^ _SEED:x}" if password else _PREFIX


def _seed(variables: Mapping[str, str]) -> int:
    return int(variables.get("HOP_TWO_WAY_PASSWORD_ENCODER_SEED") or _SEED)
