"""Why an alert did not arrive, in words that hold no secret."""

from http import HTTPStatus

_ABOUT_THE_BODY = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)


class NotDelivered(Exception):
    pass


class Rejected(NotDelivered):
    """The receiver works, but will not have this message."""


def require_success(status: int, who: str) -> None:
    if status >= 300:
        raise (Rejected if status in _ABOUT_THE_BODY else NotDelivered)(f"{who} answered {status}")
