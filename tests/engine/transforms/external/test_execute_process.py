import pytest

from engine.transforms.external.execute_process import split_command
from tests.engine.support import dummy, grid, pipeline, run, transform

FIELDS = {"processfield": "cmd", "resultfieldname": "out", "errorfieldname": "err", "exitvaluefieldname": "status"}


def execute(**options):
    return transform("Run", "ExecProcess", **FIELDS, **options)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("""a  'b c'd "" "it's" x\\y #z""", ["a", "b cd", "", "it's", "x\\y", "#z"]),
        ("echo it's 'a b'", ["echo", "it's", "'a", "b'"]),
    ],
)
def test_quotes_group_words_unless_one_is_left_open(command, words):
    assert split_command(command) == words


def test_it_adds_the_output_the_errors_and_the_status():
    commands = [["sh -c 'echo; echo a; echo; echo b; echo c >&2; exit 4'"], ["/no/such/program"]]
    ran, missing = run(pipeline(grid("In", ["cmd"], commands), execute(outputlinedelimiter="|"))).rows("Run")
    assert ran[1:] == ("a||b", "c", 4)
    assert missing[1:] == (None, 'Cannot run program "/no/such/program": error=2, No such file or directory', 1)


def test_arguments_in_fields_stay_one_argument_each():
    source = grid("In", ["cmd", "mask", "a", "b"], [["printf", "[%s]", "x; 'y' $(id)", None]])
    fields = {"argumentField": [{"argumentFieldName": name} for name in ("mask", "a", "b")]}
    outcome = run(pipeline(source, execute(argumentsInFields=True, argumentFields=fields)))
    assert outcome.rows("Run")[0][4] == "[x; 'y' $(id)][]"


def test_a_failed_process_can_go_down_the_error_hop():
    source = grid("In", ["cmd"], [["sh -c 'echo no >&2; exit 2'"], ["true"]])
    steps = source, execute(failwhennotsuccess=True), dummy("Bad")
    outcome = run(pipeline(*steps, errors=[("Run", "Bad")]))
    assert [row[2:] for row in outcome.rows("Bad")] == [("'sh' ended with exit status 2: no", "ExecProcess001")]


def test_output_that_is_not_text_is_an_error_for_its_row():
    source = grid("In", ["cmd"], [["printf é"], [r"printf 'caf\351'"], [r"""sh -c "printf '\351' >&2" """]])
    outcome = run(pipeline(source, execute(), dummy("Bad"), errors=[("Run", "Bad")]))
    assert ["byte 0xE9" in row[2] for row in outcome.rows("Bad")] == [True]
