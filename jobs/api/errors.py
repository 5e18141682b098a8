from typing import Any

from rest_framework.response import Response
from rest_framework.views import exception_handler

from jobs.errors import Refused


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    """Gives a refusal the shape of the framework's own errors."""
    if isinstance(error, Refused):
        return Response({error.field: [str(error)]} if error.field else {"detail": str(error)}, status=error.status)
    return exception_handler(error, context)
