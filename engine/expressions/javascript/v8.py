"""A V8 context whose scripts can call Python and wait for the answer."""

import asyncio
import json
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from functools import cache
from importlib.resources import files
from typing import Any, cast

from engine.errors import HopError, describe
from engine.runtime.execution import Execution, Stopped
from engine.values import settings

Services = Mapping[str, Callable[..., Any]]

MAX_MEMORY = 2 << 30
# At its own limit V8 ends the whole process, so that has to lie well beyond ours.
_HEAP_FLAG = "--max-old-space-size=4096"
# They share one scope, and run in this order.
_COMMON_FILES = (
    "host",
    "java_lang",
    "java_dates",
    "rhino_dates",
    "java_time",
    "java_collections",
    "java_library",
    "java_packages",
    "rows",
    "hop_objects",
)
# Far above the numbers that mini-racer gives its own callbacks.
_BELL = 1 << 62
_HEADER_BYTES = 4
_UNITS = "utf-16-le"
_START_LOCK = threading.Lock()


class ScriptError(HopError):
    """The script threw, or cannot be compiled."""


class V8:
    """`runtime_files` follow the common ones, and define the entry points that `call` names."""

    def __init__(self, execution: Execution, services: Services, *runtime_files: str) -> None:
        # Only now: V8's threads would not survive the fork that starts a job.
        from py_mini_racer import DEFAULT_V8_FLAGS, MiniRacer, init_mini_racer

        self._execution = execution
        self._services = services
        self._received = bytearray()
        self._unsent = memoryview(b"")
        self._fault: BaseException | None = None
        self._settings = settings.in_force()
        with _START_LOCK:
            init_mini_racer(flags=[*DEFAULT_V8_FLAGS, _HEAP_FLAG], ignore_duplicate_init=True)
            self._racer = cast(Any, MiniRacer())
        self._racer.set_hard_memory_limit(MAX_MEMORY)
        self._mailbox: memoryview = self._racer.eval(_runtime(runtime_files))(self._bell())
        self._pass_arguments = self._racer.eval("text => { __hop.arguments = text }")

    def call(self, entry_point: str, json_arguments: str = "") -> Any:
        """Raises ScriptError, or Stopped as soon as the run is stopped."""
        self._pass_arguments(f"[{json_arguments}]")
        reply = json.loads(self.run(f"__hop.enter('{entry_point}')"))
        if "error" in reply:
            raise ScriptError(reply["error"])
        return reply.get("value")

    def run(self, code: str) -> Any:
        """As a script of its own, whose variables V8 reaches several times quicker than those of an `eval`."""
        from py_mini_racer import JSEvalException

        running = asyncio.run_coroutine_threadsafe(self._racer.eval_cancelable(code), self._racer._ctx.event_loop)

        def interrupt() -> None:
            running.cancel()

        forget = self._execution.on_stop(interrupt)
        try:
            return running.result()
        except CancelledError:
            raise Stopped from None
        except JSEvalException as error:
            if self._racer.was_hard_memory_limit_reached():
                raise HopError(f"The script needs more than the {MAX_MEMORY >> 30} GB of memory it may use") from None
            raise ScriptError(str(error)) from None
        finally:
            forget()
            if self._fault:
                raise self._fault

    def close(self) -> None:
        # Queues behind a script that was stopped, whose last word would otherwise reach a closed event loop.
        if not self._racer.was_hard_memory_limit_reached():
            self._racer.eval("")
        self._racer.close()

    def _bell(self) -> Any:
        """A JavaScript function that runs `_answer` before it returns.

        mini-racer's public callbacks are promises, which Hop's scripts cannot await, so this reaches one level down.
        """
        context = self._racer._ctx
        forward = context.handle_callback_from_v8

        def dispatch(callback: int, arguments: Any) -> None:
            if callback == _BELL:
                context._wrap_raw_handle(arguments)
                self._answer()
            else:
                forward(callback, arguments)

        object.__setattr__(context, "handle_callback_from_v8", dispatch)
        handle = context._wrap_raw_handle(context._dll.mr_make_js_callback(context._ctx, _BELL))
        return context._value_handle_to_python(handle)

    def _answer(self) -> None:
        """A message passes through the mailbox in pieces, each headed by the number of code units still to come."""
        header, body = self._mailbox[:_HEADER_BYTES].cast("i"), self._mailbox[_HEADER_BYTES:]
        if not self._unsent:
            self._received += body[: 2 * header[0]]
            if 2 * header[0] > len(body):
                return
            request, self._received = self._received.decode(_UNITS), bytearray()
            self._unsent = memoryview(self._serve(request).encode(_UNITS))
        header[0] = len(self._unsent) // 2
        piece, self._unsent = self._unsent[: len(body)], self._unsent[len(body) :]
        body[: len(piece)] = piece

    def _serve(self, request: str) -> str:
        try:
            name, *arguments = json.loads(request)
            # This is V8's thread.
            with self._settings.applied():
                return json.dumps({"value": self._services[name](*arguments)})
        except (HopError, OSError, ValueError) as error:
            return json.dumps({"error": describe(error)})
        except BaseException as fault:
            # Not the script's to catch, and it cannot be raised through V8.
            self._fault = self._fault or fault
            return json.dumps({"fatal": True})


@cache
def _runtime(own_files: tuple[str, ...]) -> str:
    folder = files(__package__) / "runtime"
    body = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in (*_COMMON_FILES, *own_files))
    return f"ring => {{ 'use strict';\n{body}\nreturn mailbox; }}"
