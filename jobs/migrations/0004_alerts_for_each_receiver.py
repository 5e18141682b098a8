import hashlib
import io
import json
from typing import Any
from zipfile import ZipFile

from django.db import migrations
from django.utils.crypto import salted_hmac

from jobs.database import few_at_a_time

# A job's work must be masked as later jobs' is, or they would never make up for it.
from jobs.models.masked_values import masked


def convert_alerts(apps: Any, schema_editor: Any) -> None:
    Alert, Job, Preferences, Trouble = (
        apps.get_model("jobs", name) for name in ("Alert", "Job", "Preferences", "Trouble")
    )
    receivers = _receivers(Preferences.objects.first() or Preferences())
    for alert in few_at_a_time(Alert.objects.select_related("job__project"), 200):
        job = alert.job
        alert.message, alert.created_at = _message(job, alert.event), job.ended_at or job.created_at
        if alert.sent_at or alert.error:
            alert.tried_at = alert.sent_at or alert.created_at
        if alert.event == "failed":
            _place_failure(alert, Alert, Job, Trouble)
        alert.save()
    for channel in ("email", "webhook"):
        _share_out(Alert.objects.filter(channel=channel), receivers[channel])


def _receivers(preferences: Any) -> dict[str, list[str]]:
    addresses = preferences.alert_emails.lower().replace(",", " ").replace(";", " ").split()
    webhook = preferences.alert_webhook
    return {"email": list(dict.fromkeys(addresses)), "webhook": [_digest("webhook", webhook)] if webhook else []}


def _message(job: Any, event: str) -> dict[str, Any]:
    project = job.project and job.project.name
    return {
        "headline": f"{job.file} {event} (job {job.pk})" + (f" in {project}" if project else ""),
        "reason": job.reason.strip(),
        "path": f"/jobs/{job.pk}/",
        "project": project,
        "job": {name: getattr(job, name) for name in ("id", "file", "status", "reason", "commit", "started_by")},
    }


def _work(job: Any) -> str:
    defaults = job.project.run_configurations.get(job.kind, []) if job.project else []
    posted = {}
    if submission := job.submission:
        entries = ZipFile(io.BytesIO(submission.archive)).infolist() if submission.archive else []
        posted = {
            "definition": submission.definition and hashlib.sha256(submission.definition).hexdigest(),
            "archive": {
                each.filename: each.CRC for each in entries if each.filename.lower().endswith((".hpl", ".hwf"))
            },
            "entry": submission.entry,
            "start_action": submission.start_action,
            "variables": _filled(masked(submission.variables)),
        }
    facts = {
        "file": job.file,
        "run_configuration": job.run_configuration or next(iter(defaults), ""),
        "parameters": _filled(masked(job.parameters)),
        "posted": _filled(posted),
    }
    return _digest("work", json.dumps(facts, sort_keys=True))


def _filled(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}


def _digest(kind: str, text: str) -> str:
    return salted_hmac(f"hopcontrol.{kind}", text, algorithm="sha256").hexdigest()


def _place_failure(alert: Any, Alert: Any, Job: Any, Trouble: Any) -> None:
    """It was over once a later job of its file and schedule had completed."""
    job = alert.job
    same = {"project_id": job.project_id, "schedule_id": job.schedule_id, "file": job.file}
    later = Job.objects.filter(**same, status="completed", created_at__gt=job.created_at).order_by("created_at")
    if success := later.values_list("pk", flat=True).first():
        alert.recovery = Alert.objects.filter(job=success, channel=alert.channel).exclude(next_attempt_at=None).first()
    else:
        seen = {"seen_at": job.started_at or job.created_at}
        alert.trouble, _ = Trouble.objects.update_or_create(**same, subject=_work(job), defaults=seen)


def _share_out(alerts: Any, receivers: list[str]) -> None:
    """A row stood for all e-mail addresses. Each gets its own copy of those on which something still depends."""
    if not receivers:
        alerts.exclude(next_attempt_at=None).update(next_attempt_at=None, error="Its receiver was removed or changed")
        return
    alerts.exclude(next_attempt_at=None, trouble=None, recovery=None).update(receiver=receivers[0])
    for receiver in receivers[1:]:
        copies = {}
        for alert in few_at_a_time(alerts.filter(receiver=receivers[0]), 200):
            original, alert.pk, alert.receiver = alert.pk, None, receiver
            alert.save()
            copies[original] = alert.pk
        for recovery in set(alerts.filter(receiver=receiver).exclude(recovery=None).values_list("recovery", flat=True)):
            alerts.filter(receiver=receiver, recovery=recovery).update(recovery=copies[recovery])


class Migration(migrations.Migration):
    dependencies = [("jobs", "0003_dates_lineage_and_teams")]

    operations = [migrations.RunPython(convert_alerts, migrations.RunPython.noop)]
