from typing import Any

from django.core.exceptions import ValidationError
from django.db import DataError
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request

from jobs import limits
from jobs.api.fields import validated


class LimitSerializer(serializers.Serializer):
    limit = serializers.IntegerField(default=limits.PAGE_SIZE, min_value=1, max_value=limits.LARGEST_PAGE)


class Paging(CursorPagination):
    """A cursor costs the same on any page, and needs no count."""

    page_size_query_param = "limit"
    page_size_query_description = f"How many to a page: from 1 to {limits.LARGEST_PAGE}, or else {limits.PAGE_SIZE}."
    ordering: tuple[str, ...] = ("id",)

    def get_page_size(self, request: Request) -> int:
        return validated(LimitSerializer, request.query_params)["limit"]

    def paginate_queryset(self, *arguments: Any, **options: Any) -> list[Any] | None:
        try:
            return super().paginate_queryset(*arguments, **options)
        except (ValidationError, ValueError, OverflowError, DataError):
            # The framework checks a cursor's form, but not the position in it.
            raise NotFound(self.invalid_cursor_message) from None


class NewestFirst(Paging):
    ordering = ("-created_at", "-id")
