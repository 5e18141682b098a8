"""Passwords that Hop's AES2 encoder, or the older AES one, has encrypted with a key of the user's."""

import hashlib
from base64 import b64decode

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.padding import PKCS7

from engine.definitions.source import DefinitionSource
from engine.definitions.variables import Variables
from engine.errors import HopError
from engine.locations import locate

KEY, KEY_FILE = "HOP_AES_ENCODER_KEY", "HOP_AES_ENCODER_KEY_FILE"

_KEY_BYTES, _NONCE_BYTES = 16, 12


def decrypt(encoder: str, encoded: str, variables: Variables) -> str:
    key = encoder_key(variables)
    try:
        return (_from_aes2 if encoder == "AES2" else _from_aes)(b64decode(encoded), key).decode()
    except (InvalidTag, ValueError):
        raise HopError(f"An {encoder} password is damaged, or was encrypted with another key than {KEY}") from None


def encoder_key(variables: Variables) -> bytes:
    if key := variables.resolve(variables.get(KEY, "")):
        return key.encode()
    if file := variables.resolve(variables.get(KEY_FILE, "")):
        return DefinitionSource().read(locate(file)).rstrip(b"\r\n")
    raise HopError(f"The AES password encoder needs its key: set the variable {KEY} or {KEY_FILE}")


def _from_aes2(content: bytes, key: bytes) -> bytes:
    cipher = AESGCM(hashlib.sha512(key).digest()[:_KEY_BYTES])
    return cipher.decrypt(content[:_NONCE_BYTES], content[_NONCE_BYTES:], None)


def _from_aes(content: bytes, key: bytes) -> bytes:
    decryptor = Cipher(algorithms.AES(hashlib.sha1(key).digest()[:_KEY_BYTES]), modes.ECB()).decryptor()
    unpadder = PKCS7(algorithms.AES.block_size).unpadder()
    return unpadder.update(decryptor.update(content) + decryptor.finalize()) + unpadder.finalize()
