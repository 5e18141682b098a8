"""`hopcontrol rotate-key`: encrypts the service's data with a new secret key."""

import argparse
import os
import sys
from collections.abc import Sequence

from django.conf import settings

from hopcontrol.data_folder import KEY_FILE, KEY_VARIABLE, NEW_KEY_VARIABLE, data_folder, fingerprint
from hopcontrol.startup import add_data_dir, failures_explained, start_django_of_used_service

_SHORTEST_KEY = 50


def main(arguments: Sequence[str]) -> int:
    description = (
        "Encrypt the service's data with a new secret key. Stop the service first. "
        f"If the key is in {KEY_VARIABLE}, put the new one in {NEW_KEY_VARIABLE}."
    )
    parser = argparse.ArgumentParser(prog="hopcontrol rotate-key", description=description)
    add_data_dir(parser)
    data_dir = data_folder(parser.parse_args(arguments).data_dir)
    given, new_key = os.environ.get(KEY_VARIABLE), os.environ.get(NEW_KEY_VARIABLE, "")
    if (given or new_key) and (len(new_key) < _SHORTEST_KEY or new_key != new_key.strip()):
        sys.exit(
            f"hopcontrol: set {NEW_KEY_VARIABLE} to the new key: {_SHORTEST_KEY} or more random characters, with no "
            "space around them. `openssl rand -hex 32` makes one. Store it safely first"
        )
    with failures_explained():
        start_django_of_used_service(data_dir)
        from hopcontrol.rotation.rotating import rotate_given_key, rotate_key_file

        old_key = settings.SECRET_KEY
        if new_key == old_key:
            sys.exit(f"hopcontrol: {NEW_KEY_VARIABLE} holds the key that is in use already")
        if given:
            rotate_given_key(new_key)
            new_place, old_place = f"Set {KEY_VARIABLE} to it for every role", "Keep it with your other keys"
        else:
            old_place = f"It is in {rotate_key_file(new_key)}: move it to your other keys"
            new_place = f"It is in {data_dir / KEY_FILE}: keep a copy apart from the backups"
    print(
        f"The secret key is now the one with the fingerprint {fingerprint(settings.SECRET_KEY)}. {new_place}.",
        f"Earlier backups need the old key, {fingerprint(old_key)}. {old_place}.",
        "Start the service again. Everyone must sign in again, and API tokens go on working.",
        sep="\n",
    )
    return 0
