"""Applies XSLT 2.0 and 3.0 with Saxon.

Saxon ends the process if one of its objects is used or freed by another thread than the one that made it. So they all
live on one thread, and only text goes in and out.
"""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

from engine.errors import HopError
from engine.optional import require

Parameters = Mapping[str, str | int | float | bool]

_FEATURE = "http://saxon.sf.net/feature"
_STYLESHEETS_KEPT = 64
# What a thread keeps here is freed by that thread, as it ends.
_own = threading.local()


def _start_thread() -> None:
    _own.compiled = lru_cache(_STYLESHEETS_KEPT)(SaxonStylesheet.compile)


_thread = ThreadPoolExecutor(1, "saxon", _start_thread)


class SaxonStylesheet:
    def __init__(self, text: str, *, reads_files: bool) -> None:
        self._saxon = require("saxonche", "xslt")
        self._text, self._reads_files = text, reads_files
        self._on_thread(lambda _processor, _executable: "", "The stylesheet cannot be compiled")

    def apply(self, document: str, parameters: Parameters) -> str:
        def transformed(processor: Any, executable: Any) -> str:
            makers = {
                bool: processor.make_boolean_value,
                int: processor.make_integer_value,
                float: processor.make_double_value,
            }
            executable.clear_parameters()
            for name, value in parameters.items():
                executable.set_parameter(name, makers.get(type(value), processor.make_string_value)(value))
            return str(executable.transform_to_string(xdm_node=processor.parse_xml(xml_text=document)) or "")

        return self._on_thread(transformed, "The stylesheet failed")

    def compile(self) -> tuple[Any, Any]:
        """Saxon's processor and executable. Only for its own thread."""
        processor = self._saxon.PySaxonProcessor(license=False)
        processor.set_configuration_property(f"{_FEATURE}/allowedProtocols", "file" if self._reads_files else "none")
        for kind in ("general", "parameter"):
            feature = f"http%3A//xml.org/sax/features/external-{kind}-entities"
            processor.set_configuration_property(f"{_FEATURE}/parserFeature?uri={feature}", "false")
        return processor, processor.new_xslt30_processor().compile_stylesheet(stylesheet_text=self._text)

    def _on_thread(self, work: Callable[[Any, Any], str], failure: str) -> str:
        def attempt() -> tuple[bool, str]:
            try:
                return True, work(*_own.compiled(self))
            except Exception as error:  # Its traceback would take Saxon's objects to the caller's thread.
                return False, " ".join(str(error).split())

        succeeded, text = _thread.submit(attempt).result()
        if not succeeded:
            raise HopError(f"{failure}: {text}")
        return text
