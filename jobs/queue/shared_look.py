"""Lets requests that ask at the same moment share one look at the database."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

from jobs.database import release_connection

Question = TypeVar("Question")
Answer = TypeVar("Answer")


class SharedLook(Generic[Question, Answer]):
    """Whoever has the turn answers all who have asked by then. Not for use within a transaction."""

    def __init__(self, answer_all: Callable[[list[Question]], Sequence[Answer]]) -> None:
        self._answer_all = answer_all
        self._asked: list[tuple[Question, Future[Answer]]] = []
        self._turn = threading.Lock()

    def ask(self, question: Question) -> Answer:
        answer: Future[Answer] = Future()
        self._asked.append((question, answer))
        release_connection()
        with self._turn:
            if not answer.done():
                self._look()
        return answer.result()

    def _look(self) -> None:
        questions, futures = zip(*self._asked.copy(), strict=True)
        del self._asked[: len(futures)]
        try:
            answers = self._answer_all(list(questions))
        except Exception as error:
            for future in futures:
                future.set_exception(error)
        else:
            for future, answer in zip(futures, answers, strict=True):
                future.set_result(answer)
