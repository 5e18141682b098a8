from typing import Any

from django.core.exceptions import RequestDataTooBig
from rest_framework.response import Response
from rest_framework.views import exception_handler

from jobs import limits
from jobs.errors import Refused


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    """Gives a refusal the shape of the framework's own errors."""
    if isinstance(error, Refused):
        return Response({error.field: [str(error)]} if error.field else {"detail": str(error)}, status=error.status)
    if isinstance(error, RequestDataTooBig):
        return Response({"detail": f"The body is larger than {limits.FORM_BYTES // 2**20} MB."}, status=413)
    return exception_handler(error, context)
