from typing import Any

from django.core.exceptions import ValidationError
from django.db import DataError
from rest_framework.exceptions import NotFound
from rest_framework.pagination import CursorPagination

from jobs import limits


class Paging(CursorPagination):
    """A cursor costs the same on any page, and needs no count."""

    page_size = limits.PAGE_SIZE
    page_size_query_param = "limit"
    max_page_size = limits.LARGEST_PAGE
    ordering: tuple[str, ...] = ("id",)

    def paginate_queryset(self, *arguments: Any, **options: Any) -> list[Any] | None:
        try:
            return super().paginate_queryset(*arguments, **options)
        except (ValidationError, ValueError, OverflowError, DataError):
            # The framework checks a cursor's form, but not the position in it.
            raise NotFound(self.invalid_cursor_message) from None


class NewestFirst(Paging):
    ordering = ("-created_at", "-id")
