from rest_framework.pagination import CursorPagination

from jobs import limits


class Paging(CursorPagination):
    """A cursor costs the same on any page, and needs no count."""

    page_size = limits.PAGE_SIZE
    page_size_query_param = "limit"
    max_page_size = limits.LARGEST_PAGE
    ordering: tuple[str, ...] = ("id",)


class NewestFirst(Paging):
    ordering = ("-created_at", "-id")
