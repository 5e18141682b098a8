"""What a project's processes may see of the service's own environment."""

import os
from collections.abc import Iterable
from fnmatch import fnmatchcase

from django.conf import settings

from engine.definitions.hop_config import OPTIONS, java_options
from engine.definitions.passwords import KEY_FILE
from engine.definitions.variables import Variables
from engine.masking import names_a_credential, secrets_within
from jobs.models import ProjectSettings

_PASSED_ON = (
    *("PATH", "HOME", "USER", "LOGNAME", "SHELL", "HOSTNAME", "TMPDIR", "TZ", "LANG", "LANGUAGE", "LC_*"),
    *("SSL_CERT_*", "*_CA_BUNDLE", "*_PROXY", "*_proxy", "LD_LIBRARY_PATH", "JAVA_HOME", "VIRTUAL_ENV"),
    *("PYTHONPATH", "PYTHONHOME", "POLARS_*", "TNS_ADMIN", "ORACLE_HOME"),
)
_NEVER = ("HOPCONTROL_*", "HOP_SERVER_*", "DATABASE_URL", "REDIS_URL", "EMAIL_URL")


def job_environment() -> dict[str, str]:
    """What every project's processes start with. A job's is forked before its project is known."""
    wanted = (*_PASSED_ON, *settings.JOB_ENVIRONMENT)
    own = {
        name: value
        for name, value in os.environ.items()
        if _matches(name, wanted) and not _matches(name, (*_NEVER, "HOP_*"))
    }
    return own | hop_environment(()) | {"HOPCONTROL_KNOWN_HOSTS": settings.KNOWN_HOSTS}


def hop_environment(granted: Iterable[str]) -> dict[str, str]:
    """The HOP_* variables, with only those secrets that one of the patterns grants."""
    kept = withheld_secrets(granted)
    own = {name: value for name, value in _hop_variables().items() if name not in kept}
    if OPTIONS in os.environ:
        own[OPTIONS] = " ".join(word for word in os.environ[OPTIONS].split() if _name_in(word) not in kept)
    return own


def withheld_secrets(granted: Iterable[str]) -> list[str]:
    """Their names, in the environment or in HOP_OPTIONS."""
    words = ((_name_in(word), word.partition("=")[2]) for word in os.environ.get(OPTIONS, "").split())
    secrets = {name for name, value in (*_hop_variables().items(), *words) if _is_secret(name, value)}
    return sorted(name for name in secrets if not _matches(name, granted))


def supplied_variables(supplied: ProjectSettings) -> Variables:
    """Those that a project has before any of its files is read."""
    return Variables(java_options(hop_environment(supplied.worker_secrets)) | supplied.variables)


def _hop_variables() -> dict[str, str]:
    names = (name for name in os.environ if name.startswith("HOP_") and not _matches(name, (*_NEVER, OPTIONS)))
    return {name: os.environ[name] for name in names}


def _name_in(option: str) -> str:
    return option.removeprefix("-D").partition("=")[0]


def _is_secret(name: str, value: str) -> bool:
    is_a_key = name == KEY_FILE or name.lower().endswith(("_key", ".key"))
    return is_a_key or names_a_credential(name) or bool(secrets_within(value))


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
