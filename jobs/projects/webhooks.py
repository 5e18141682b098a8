"""Lets a git host say that something was pushed."""

import hmac
from base64 import b64decode
from functools import partial

from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from jobs import limits
from jobs.models import Repository
from jobs.projects.syncing import start_due_syncs

# Each holds the HMAC-SHA256 of the body, GitHub's and Bitbucket's after "sha256=".
_SIGNATURES = ("X-Hub-Signature-256", "X-Hub-Signature", "X-Gitea-Signature", "X-Forgejo-Signature", "X-Gogs-Signature")


@csrf_exempt
@require_POST
def receive_push(request: HttpRequest, project_id: int) -> JsonResponse:
    """Answers at once, as hosts wait only a few seconds. The body is not believed: the sync looks for itself."""
    repository = Repository.objects.filter(project=project_id).first()
    if not (repository and repository.webhook_secret and _is_signed(request, repository.webhook_secret)):
        return JsonResponse({"detail": "The request is not signed with this project's webhook secret"}, status=403)
    now = timezone.now()
    Repository.objects.filter(project=project_id).update(next_sync_at=now)
    start_due_syncs(now)
    return JsonResponse({"detail": "The project will be synced"}, status=202)


def _is_signed(request: HttpRequest, secret: str) -> bool:
    if any(
        constant_time_compare(each, secret) for each in (request.headers.get("X-Gitlab-Token", ""), _password(request))
    ):
        return True
    signature, size = hmac.new(secret.encode(), digestmod="sha256"), 0
    # In pieces, as a large push is described at more length than a form may have.
    for piece in iter(partial(request.read, 2**16), b""):
        signature.update(piece)
        if (size := size + len(piece)) > limits.WEBHOOK_BYTES:
            return False
    given = (request.headers.get(name, "").removeprefix("sha256=") for name in _SIGNATURES)
    return any(constant_time_compare(each, signature.hexdigest()) for each in given)


def _password(request: HttpRequest) -> bytes:
    """Azure DevOps signs nothing, and offers Basic authentication."""
    try:
        return b64decode(request.headers.get("Authorization", "").removeprefix("Basic ")).partition(b":")[2]
    except ValueError:
        return b""
