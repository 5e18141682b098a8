"""An export masks the secrets among a schedule's parameters. Committed, the mask stands for the stored value."""

from collections.abc import Mapping

from engine.masking import MASK, Mask, names_a_credential
from jobs.models.masked_values import masked


def without_secrets(parameters: Mapping[str, str], known: Mask) -> dict[str, str]:
    """Stricter than the pages, as git forgets nothing."""
    return {
        name: MASK if text and (names_a_credential(name) or known.written(text) != text or MASK in shown) else text
        for (name, text), shown in zip(parameters.items(), masked(parameters).values(), strict=True)
    }


def with_stored_secrets(given: Mapping[str, str], stored: Mapping[str, str]) -> dict[str, str]:
    return {name: stored.get(name, text) if text == MASK else text for name, text in given.items()}
