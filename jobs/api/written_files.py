"""/api/jobs/ID/files/: the files that a job wrote."""

from pathlib import PurePosixPath
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.access.rest import signed_in
from jobs.access.rights import rights_of
from jobs.access.roles import InProject
from jobs.api.executions import ByNumber
from jobs.api.text import TextView
from jobs.models import Job, WrittenFile
from jobs.outputs.downloading import download
from jobs.outputs.finding import Files, State
from jobs.outputs.previews import preview

_BYTES = "application/octet-stream"


class WrittenFileSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    name = serializers.CharField()
    size = serializers.IntegerField(allow_null=True, help_text="In bytes, as the job left it.")
    state = serializers.CharField(help_text=f"One of {', '.join(State.values)}. Only the first can be opened.")
    note = serializers.CharField(help_text="Why it cannot be opened.")


class FilePreviewSerializer(serializers.Serializer):
    rows = serializers.ListField(child=serializers.ListField(child=serializers.CharField()))
    text = serializers.CharField(help_text="Of a file that is no table.")
    is_partial = serializers.BooleanField()
    note = serializers.CharField()


class WrittenFileViewSet(viewsets.GenericViewSet):
    queryset = WrittenFile.objects.none()
    serializer_class = WrittenFileSerializer
    pagination_class = ByNumber
    lookup_field, lookup_value_regex = "number", "[0-9]{1,9}"
    read_role = InProject.OPERATOR

    def list(self, request: Request, job_id: str) -> Response:
        """The files that the job wrote, and whether each is still as it left it."""
        found = Files(rights_of(request).get(Job, pk=job_id))
        page = [_described(found, file) for file in self.paginate_queryset(found.job.files.all()) or []]
        return self.get_paginated_response(WrittenFileSerializer(page, many=True).data)

    @extend_schema(responses=FilePreviewSerializer)
    def retrieve(self, request: Request, job_id: str, number: str) -> Response:
        """A preview of its start. A 409 says why it cannot be opened."""
        file = rights_of(request).get(WrittenFile, job=job_id, number=number)
        return Response(FilePreviewSerializer(preview(file, by=signed_in(request))).data)


class DownloadView(TextView):
    read_role = InProject.OPERATOR

    @extend_schema(responses={(200, _BYTES): OpenApiTypes.BINARY})
    def get(self, request: Request, job_id: int, number: int) -> StreamingHttpResponse:
        """All of it. A 409 says why it cannot be opened."""
        file = rights_of(request).get(WrittenFile, job=job_id, number=number)
        name = "".join(filter(str.isprintable, PurePosixPath(file.name).name))
        headers = {
            "Content-Disposition": content_disposition_header(True, name),
            "Content-Length": file.size,
            "Content-Security-Policy": "default-src 'none'; sandbox",
            "Cache-Control": "no-store",
        }
        return StreamingHttpResponse(download(file, by=signed_in(request)), content_type=_BYTES, headers=headers)


def _described(found: Files, file: WrittenFile) -> dict[str, Any]:
    state = found.state_of(file)
    return vars(file) | {"state": state, "note": found.note_on(file, state)}
