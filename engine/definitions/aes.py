"""Passwords that Hop's AES2 encoder, or the older AES one, has encrypted with a key of the user's."""

import hashlib
from base64 import b64decode

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.padding import PKCS7

from engine.errors import HopError

_KEY_BYTES, _NONCE_BYTES = 16, 12


def decrypt(encoder: str, encoded: str, key: bytes) -> str:
    try:
        return (_from_aes2 if encoder == "AES2" else _from_aes)(b64decode(encoded), key).decode()
    except (InvalidTag, ValueError):
        raise HopError(f"An {encoder} password is damaged, or was encrypted with another key") from None


def _from_aes2(content: bytes, key: bytes) -> bytes:
    cipher = AESGCM(hashlib.sha512(key).digest()[:_KEY_BYTES])
    return cipher.decrypt(content[:_NONCE_BYTES], content[_NONCE_BYTES:], None)


def _from_aes(content: bytes, key: bytes) -> bytes:
    decryptor = Cipher(algorithms.AES(hashlib.sha1(key).digest()[:_KEY_BYTES]), modes.ECB()).decryptor()
    unpadder = PKCS7(algorithms.AES.block_size).unpadder()
    return unpadder.update(decryptor.update(content) + decryptor.finalize()) + unpadder.finalize()
