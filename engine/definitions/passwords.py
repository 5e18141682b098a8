"""Hop's stored passwords. An `Encrypted` one is only obscured: anyone who has the file can read it."""

from collections.abc import Mapping

from engine.definitions.source import DefinitionSource
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.locations import locate

ENCODER = "HOP_PASSWORD_ENCODER_PLUGIN"
KEY, KEY_FILE = "HOP_AES_ENCODER_KEY", "HOP_AES_ENCODER_KEY_FILE"
AES_ENCODERS = ("AES2", "AES")

_PREFIX = "Encrypted "
_SEED = 933910847463829827159347601486730416058


def reveal_password(stored: str, variables: Variables) -> str:
    """Raises for a variable that is not set, where Hop would sign in with its name."""
    for name in variables.unset_in(stored, is_password=True):
        raise HopError(f"A password needs ${{{name}}}, which is not set")
    text = variables.resolve(stored)
    encoder, _, encoded = text.partition(" ")
    if encoder in AES_ENCODERS and encoder == variables.get(ENCODER):
        from engine.definitions.aes import decrypt  # which loads a library that few runs need

        return decrypt(encoder, encoded, encoder_key(variables))
    if not text.startswith(_PREFIX):
        return text
    try:
        number = int(text.removeprefix(_PREFIX), 16) ^ _seed(variables)
    except ValueError:
        return ""
    size = (number if number >= 0 else ~number).bit_length() // 8 + 1
    return number.to_bytes(size, signed=True).decode(errors="replace") if number else ""


def encoder_key(variables: Variables) -> bytes:
    if key := variables.resolve(variables.get(KEY, "")):
        return key.encode()
    if file := variables.resolve(variables.get(KEY_FILE, "")):
        return DefinitionSource().read(locate(file)).rstrip(b"\r\n")
    raise HopError(f"The AES password encoder needs its key: set the variable {KEY} or {KEY_FILE}")


def _seed(variables: Mapping[str, str]) -> int:
    return int(variables.get("HOP_TWO_WAY_PASSWORD_ENCODER_SEED") or _SEED)
