import pytest

from engine.definitions.typed_values import NotAllowed
from engine.definitions.variables import Variables
from engine.runtime.typed_text import Command, Typed


def for_a_server(script, **values):
    command = Command(Typed(values))
    return command.script(command.resolved(script, Variables(values, LINE=f"echo pre {values['X']}")), is_local=False)


def test_an_unknown_shell_gets_words_in_quotes_and_no_other_signs():
    assert for_a_server("cp ${X} '${X}' ${Y}", X="a (1).csv", Y="/b") == """cp "a (1).csv" 'a (1).csv' /b"""
    with pytest.raises(NotAllowed, match="The parameter X has spaces or signs"):
        for_a_server("echo ${X}", X="a & b")


def test_a_value_that_overlaps_another_leaves_no_part_of_it_outside():
    assert for_a_server("${LINE}", X="a b c", Y="pre a") == 'echo "pre a b c"'
