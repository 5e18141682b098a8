"""Stores a password as Hop's editor does. The product only ever reads one."""

_SEED = 933910847463829827159347601486730416058


def obscure_password(password):
    return f"Encrypted {int.from_bytes(password.encode(), signed=True) ^ _SEED:x}" if password else "Encrypted "
