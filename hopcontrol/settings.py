"""Django's and Celery's settings, all taken from the environment. docs/deployment.md lists the variables."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import environ
import tzlocal
from django.core.exceptions import ImproperlyConfigured

from engine.runtime.log import LogLevel
from hopcontrol.data_folder import DATABASE_FILE, KNOWN_HOSTS_FILE, data_folder, make_data_folder, secret_key
from hopcontrol.redis_url import split_off_tls
from jobs import limits

env = environ.Env()


def _whole_number(name: str, default: int) -> int:
    text = env.str(name, "") or str(default)
    if not text.isdecimal():
        raise ImproperlyConfigured(f"{name} should be a whole number, not '{text}'")
    return int(text)


def _choice(name: str, default: str, choices: list[str]) -> str:
    text = env.str(name, "") or default
    if found := [choice for choice in choices if choice.lower() == text.lower()]:
        return found[0]
    raise ImproperlyConfigured(f"{name} is one of {', '.join(choices)}, not '{text}'")


def _url(name: str, *schemes: str) -> str:
    """The text is not repeated, as it may hold a password."""
    text = env.str(name, "")
    if text and text.partition("://")[0] not in schemes:
        raise ImproperlyConfigured(f"{name} should be a URL that starts with {schemes[0]}://")
    return text


def _parsed(name: str, parse: Callable[[str], dict[str, Any]]) -> dict[str, Any]:
    try:
        return parse(name)
    except ValueError:
        raise ImproperlyConfigured(f"{name} is not a valid URL. In a password, write / as %2F and ? as %3F") from None


DATA_DIR = data_folder()
make_data_folder(DATA_DIR)
SECRET_KEY = secret_key(DATA_DIR)
DEBUG = False

# Jobs

JOB_LOG_LEVEL = _choice("HOPCONTROL_LEVEL", "Basic", [level.value for level in LogLevel])
JOB_ENVIRONMENT = env.list("HOPCONTROL_JOB_ENVIRONMENT", default=[])
EXEC_FOLDERS = [Path(name).resolve() for name in env.list("HOPCONTROL_EXEC_FOLDERS", default=[]) if name.strip()]
JOB_LOG_BYTES = _whole_number("HOPCONTROL_MAX_LOG_MB", limits.LOG_MB) * 2**20
DISK_RESERVE_BYTES = _whole_number("HOPCONTROL_DISK_RESERVE_MB", limits.DISK_RESERVE_MB) * 2**20
DRAIN_SECONDS = _whole_number("HOPCONTROL_DRAIN_SECONDS", 30)
SILENCE_SECONDS = max(_whole_number("HOPCONTROL_SILENCE_SECONDS", 40), 1)
HOME_WAIT_SECONDS = _whole_number("HOPCONTROL_HOME_WAIT_SECONDS", 600)
KNOWN_HOSTS = os.path.abspath(env.str("HOPCONTROL_KNOWN_HOSTS", "") or DATA_DIR / KNOWN_HOSTS_FILE)
HEARTBEAT_FILE = env.str("HOPCONTROL_HEARTBEAT_FILE", "")

# The web

PUBLIC_URL = _url("HOPCONTROL_URL", "https", "http").rstrip("/")
ALLOWED_HOSTS = env.list("HOPCONTROL_ALLOWED_HOSTS", default=[]) or ["*"]
TRUSTED_PROXY = env.str("HOPCONTROL_TRUSTED_PROXY", "")
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # These ask for HSTS on subdomains, and for preloading, which needs that. Other hosts are not ours to decide on.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_celery_beat",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "jobs",
    "hopapi",
    "hopcontrol",
]
MIDDLEWARE = [
    "jobs.api.job_answers.note_arrival",
    "hopcontrol.middleware.answer_health_checks",
    "hopcontrol.middleware.restore_public_port",
    "django.middleware.security.SecurityMiddleware",
    "jobs.access.content_policy.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "hopcontrol.middleware.SlashMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "jobs.access.signed_out.spare_browsers_the_challenge",
    "jobs.pages.time_zone.use_browsers_zone",
    "jobs.pages.replies.RefusalMiddleware",
    "hopcontrol.middleware.DatabaseOutageMiddleware",
]
ROOT_URLCONF = "hopcontrol.urls"
WSGI_APPLICATION = "hopcontrol.wsgi.application"
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.FORM_BYTES
# A parameter is two fields of the launch form.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 4 * limits.PARAMETERS
CSRF_FAILURE_VIEW = "jobs.pages.login.stale_page"

_PACKAGE = Path(__file__).resolve().parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries the templates inside this package; a checkout has them beside it.
        "DIRS": [_PACKAGE / "templates", _PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "jobs.pages.navigation.frame",
            ],
            "builtins": ["django.templatetags.static", "jobs.pages.tags", "jobs.pages.lineage_tags"],
        },
    }
]
STATIC_URL = "/static/"
# Static files are served from where they are installed, with no collectstatic step.
WHITENOISE_USE_FINDERS = True

LOGIN_URL = "/login/"
LOGIN_REDIRECT_URL = "/"
PASSWORD_HASHERS = [
    "django.contrib.auth.hashers.PBKDF2PasswordHasher",
    "hopapi.password_file.WrappedMD5Hasher",
    "hopapi.password_file.WrappedCryptHasher",
]
AUTH_PASSWORD_VALIDATORS = [{"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"}]

OIDC_ISSUER = _url("HOPCONTROL_OIDC_ISSUER", "https", "http")
OIDC_CLIENT_ID = env.str("HOPCONTROL_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = env.str("HOPCONTROL_OIDC_CLIENT_SECRET", "")
OIDC_GROUPS_CLAIM = env.str("HOPCONTROL_OIDC_GROUPS_CLAIM", "") or "groups"
OIDC_SCOPES = (env.str("HOPCONTROL_OIDC_SCOPES", "") or "profile email").replace(",", " ").split()
if OIDC_ISSUER and not (OIDC_CLIENT_ID and OIDC_CLIENT_SECRET):
    raise ImproperlyConfigured(
        "HOPCONTROL_OIDC_ISSUER needs both HOPCONTROL_OIDC_CLIENT_ID and HOPCONTROL_OIDC_CLIENT_SECRET"
    )
if OIDC_ISSUER.startswith("http:") and urlsplit(OIDC_ISSUER).hostname not in ("localhost", "127.0.0.1", "::1"):
    raise ImproperlyConfigured("HOPCONTROL_OIDC_ISSUER should start with https://, unless it is on localhost")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "jobs.access.credentials.BasicAuthentication",
        "jobs.access.credentials.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["jobs.access.rest.HasRole", "jobs.api.declared.AsDeclared"],
    "DEFAULT_PARSER_CLASSES": ["jobs.api.parsing.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "jobs.api.paging.Paging",
    "DEFAULT_SCHEMA_CLASS": "jobs.api.examples.SchemaWithExamples",
    "EXCEPTION_HANDLER": "jobs.api.errors.explain",
    "UNICODE_JSON": False,
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Hop Control",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "ENUM_NAME_OVERRIDES": {
        "JobStatus": "jobs.models.Status",
        "DatasetKind": "jobs.models.DatasetKind",
        "KindEnum": "jobs.models.Kind",
    },
}

USE_I18N = False
# Django sets TZ from this, and jobs inherit it: it must be the machine's own zone.
TIME_ZONE = tzlocal.get_localzone_name() or "UTC"

# The database

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
_database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / DATABASE_FILE}
if _url("DATABASE_URL", "postgres", "postgresql", "sqlite"):
    _database = _parsed("DATABASE_URL", env.db_url)
if _database["ENGINE"].endswith("sqlite3"):
    _database["CONN_MAX_AGE"] = None
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        # Anything less than FULL lets a power cut undo a job's claim or its end, and the job would run twice.
        "init_command": "PRAGMA journal_mode=WAL;PRAGMA synchronous=FULL;PRAGMA journal_size_limit=16777216",
    }
else:
    _database["CONN_HEALTH_CHECKS"] = True
    # Behind a transaction pooler, nothing of a session may outlast its transaction.
    _database["DISABLE_SERVER_SIDE_CURSORS"] = True
    _database["OPTIONS"] = {
        "connect_timeout": 5,
        # A server that has gone silent is given up, even while its answer is awaited.
        "tcp_user_timeout": 15_000,
        "keepalives_idle": 5,
        "keepalives_interval": 2,
        # A process that is cut off in a transaction would keep its locks, and every worker waiting.
        "options": f"-c idle_in_transaction_session_timeout={max(SILENCE_SECONDS // 4, 4)}s",
        # A pool backs off for as long as it keeps trying; giving up early has it connect soon after an outage.
        "pool": {"min_size": 1, "max_size": 12, "timeout": 5, "reconnect_timeout": 2, "max_idle": 60},
        **_database.get("OPTIONS", {}),
    }
    # django-environ drops an empty value, which is how a pooler is spared the start-up options.
    if parse_qs(urlsplit(env.str("DATABASE_URL")).query, keep_blank_values=True).get("options") == [""]:
        del _database["OPTIONS"]["options"]
DATABASES = {"default": _database}

# Celery

REDIS_URL, REDIS_TLS = split_off_tls(_url("REDIS_URL", "redis", "rediss"))
if REDIS_URL:
    CELERY_BROKER_URL, CELERY_BROKER_USE_SSL = REDIS_URL, REDIS_TLS
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {
        "socket_connect_timeout": 1,
        "socket_timeout": 5,
        "max_retries": 0,
    }
else:
    CELERY_BROKER_URL = "spool://localhost"
    CELERY_BROKER_TRANSPORT = "hopcontrol.spool:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"folder": str(DATA_DIR / "spool")}

# E-mail, for alerts

EMAIL_URL = _url("EMAIL_URL", "smtp", "smtps", "smtp+tls", "smtp+ssl")
if EMAIL_URL:
    globals().update(_parsed("EMAIL_URL", env.email_url))
EMAIL_BACKEND = "jobs.alerts.mail.EmailBackend"
EMAIL_TIMEOUT = limits.ALERT_SECONDS
DEFAULT_FROM_EMAIL = env.str("HOPCONTROL_EMAIL_FROM", "") or "hopcontrol@localhost"

# The service's own log

_LOG_FORMAT = _choice("HOPCONTROL_LOG_FORMAT", "text", ["text", "json"])
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"format": "%(asctime)s %(levelname)s %(processName)s %(message)s"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "format": "%(levelname)s %(processName)s %(name)s %(message)s",
            "rename_fields": {"levelname": "level", "processName": "role", "name": "logger"},
            "timestamp": "time",
        },
    },
    # A 500 or 503 that a view chose to send tells of a job's failure or of an outage, not of a fault here.
    "filters": {"crashes": {"()": "django.utils.log.CallbackFilter", "callback": lambda record: record.exc_info}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": _LOG_FORMAT}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "hopapi": {"level": "INFO"},
        "hopcontrol": {"level": "INFO"},
        "jobs": {"level": "INFO"},
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR", "filters": ["crashes"]},
        "psycopg.pool": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
