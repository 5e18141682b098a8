"""Options that several commands share."""

import argparse
import os
import re
from collections.abc import Sequence
from typing import NoReturn

BAD_ARGUMENTS = 9


class HopRunParser(argparse.ArgumentParser):
    """Exits as hop-run does."""

    def error(self, message: str) -> NoReturn:
        self.exit(BAD_ARGUMENTS, f"{self.prog}: {message}\nSee `{self.prog} --help`.\n")


def add_environment_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-e", "--environment", default="", help="an environment of hop-config.json")
    parser.add_argument(
        "-ef",
        "--environment-file",
        dest="environment_files",
        action="append",
        default=[],
        type=_file,
        metavar="FILE",
        help="a JSON file with variables; repeat it for several, of which the last wins",
    )


def add_parameter_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-p", "--parameters", action="append", default=[], metavar="NAME=VALUE,...", help="parameters and variables")
    add("-ps", "--parameters-separator", default=",", metavar="TEXT", help="what separates parameters (default: ,)")


def parameters_in(asked: argparse.Namespace, parser: argparse.ArgumentParser) -> dict[str, str]:
    try:
        return assignments(asked.parameters, asked.parameters_separator)
    except ValueError as error:
        parser.error(str(error))


def assignments(texts: Sequence[str], separator: str) -> dict[str, str]:
    """Reads `A=1,B="x,y"`, in which double quotes protect separators."""
    values = {}
    for text in texts:
        for item in re.findall(rf'(?:"[^"]*"|(?!{re.escape(separator)}).)+', text, re.DOTALL) if separator else [text]:
            name, equals, value = _unquoted(item.strip()).partition("=")
            if not equals or not name.strip():
                raise ValueError(
                    f"'{item}' should be NAME=VALUE. Put a value that holds '{separator}' in double quotes"
                )
            values[name.strip()] = _unquoted(value)
    return values


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == '"' else text


def _file(text: str) -> str:
    if not os.path.isfile(text):
        raise argparse.ArgumentTypeError(f"{text} is not a file")
    return os.path.abspath(text)
