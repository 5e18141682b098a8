"""Named values as pages and replies show them, and as they come back."""

from collections.abc import Mapping

from engine.masking import MASK, masked_value, names_a_secret
from jobs.errors import Refused


def masked(values: Mapping[str, str], *, all_secret: bool = False) -> dict[str, str]:
    """Without those named like a password, and without the secrets within a URL or a connection string."""
    return {
        name: MASK if text and (all_secret or names_a_secret(name)) else masked_value(text)
        for name, text in values.items()
    }


def unmasked(
    given: Mapping[str, str], stored: Mapping[str, str], *, field: str, all_secret: bool = False
) -> dict[str, str]:
    """What comes back as it was shown stays as it is stored. Any other mask would take a secret's place."""
    shown = masked(stored, all_secret=all_secret)
    changed = {name: text for name, text in given.items() if text != shown.get(name)}
    for name, text in changed.items():
        if MASK in text:
            raise Refused(f"The value of {name} is masked, and not as it was stored. Type it again", field=field)
    return {name: changed[name] if name in changed else stored[name] for name in given}
