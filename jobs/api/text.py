from typing import Any

from rest_framework.request import Request
from rest_framework.views import APIView


class TextView(APIView):
    """Answers in plain text, which may be all that its client accepts. Errors are JSON all the same."""

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)
