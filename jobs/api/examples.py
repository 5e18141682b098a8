"""The request bodies that /api/docs/ offers. They fit the project in examples/."""

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiExample

_WORKFLOW = "workflows/daily-orders.hwf"
_PARAMETERS = {"ORDERS_FILE": "${PROJECT_HOME}/data/orders.csv"}

# By the id of the operation.
BODIES = {
    "jobs_create": {"file": _WORKFLOW, "parameters": _PARAMETERS},
    "jobs_relaunch_create": {"latest": False, "parameters": _PARAMETERS},
    "jobs_continue_create": {"latest": False},
    "jobs_sniff_create": {"transform": "Pack", "rows": 10},
    "jobs_bulk_create": {"action": "relaunch", "ids": [1]},
    "queue_partial_update": {"max_parallel": 2},
    "pools_create": {"name": "warehouse", "slots": 2},
    "pools_partial_update": {"slots": 3},
    "schedules_create": {"name": "Daily orders", "file": _WORKFLOW, "cron": "0 6 * * *", "time_zone": "UTC"},
    "schedules_partial_update": {"enabled": False},
    "schedules_run_create": {"parameters": _PARAMETERS},
    "schedules_backfill_create": {"from": "2025-01-01", "to": "2025-01-03"},
    "projects_create": {"name": "etl", "repository": {"url": "https://git.example.com/team/etl.git"}},
    "projects_partial_update": {"name": "orders"},
    "projects_settings_partial_update": {"variables": {"REGION": "north"}},
    "projects_confinement_partial_update": {"readable_paths": ["~/.ssh/id_ed25519"]},
    "projects_connections_create": {"name": "scratch", "type": "SQLITE", "database": ":memory:"},
    "preferences_partial_update": {"keep_days": 0},
    "receivers_create": {"name": "data-team", "url": "jsons://alerts.example.com/hop"},
    "receivers_partial_update": {"url": "jsons://alerts.example.com/etl"},
    "tokens_create": {"name": "Nightly script", "days": 90},
    # Disabled, so that trying it leaves no account with a published password.
    "users_create": {"username": "analyst", "role": "viewer", "password": "choose another one", "is_active": False},
    "users_partial_update": {"is_active": True},
    "groups_create": {"name": "analysts", "members": ["admin"]},
    "groups_partial_update": {"members": []},
    "grants_create": {"user": "admin", "project": "examples", "role": "viewer"},
    "grants_partial_update": {"role": "operator"},
    "users_me_password_create": {"current_password": "your password", "password": "your new password"},
}


class SchemaWithExamples(AutoSchema):
    """Without one, the reference makes a body up from every key, each at its upper limit."""

    def get_examples(self) -> list[OpenApiExample]:
        body = BODIES.get(self.get_operation_id())
        return [OpenApiExample("Example", body, request_only=True)] if body else []
