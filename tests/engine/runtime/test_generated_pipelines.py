"""Seeded pipelines of random transforms over random rows give the same result wherever their batches end."""

import os
import random
from dataclasses import dataclass, field

import pytest

from engine.values.sizes import BATCH_ROWS
from tests.engine.support import dummy, grid, pipeline, prepare, transform

FIELDS = ["k:Integer", "word", "x:Number", "digits", "big:BigNumber"]
KEY = {"key": "k"}


def random_rows(chance, count):
    def sometimes_null(value):
        return None if chance.random() < 0.1 else value

    key, rows = 0, []
    for _ in range(count):
        key = key if chance.random() < 0.6 else chance.randrange(6)
        word = chance.choice(["a", "B", "b", " c ", "a,b", 'say "é"', ""])
        digits = chance.choice(["7", "12", "-3", "0042", "x", "1,5"])
        number, big = chance.choice([0.1, 0.7, 2.5, 1e15, -1e-3]), chance.choice(["0.10", "1" * 25, "-3"])
        rows.append([sometimes_null(value) for value in (key, word, number, digits, big)])
    return rows


def listed(*fields):
    return {"field": [each if isinstance(each, dict) else {"name": each} for each in fields]}


def aggregates(name, chance, *kinds):
    pairs = [(kind, subject) for kind in kinds for subject in ("k", "x", "big")]
    chosen = enumerate(chance.sample(pairs, 3))
    return listed(*({"aggregate": f"{name} {n}", "subject": subject, "type": kind} for n, (kind, subject) in chosen))


FOLDS = ("SUM", "AVERAGE", "MIN", "MAX", "FIRST", "LAST", "COUNT_DISTINCT", "MEDIAN", "STD_DEV", "CONCAT_COMMA")


@dataclass
class Drawing:
    """Each step keeps the fields of FIELDS, so that any may follow any other."""

    chance: random.Random
    steps: list
    hops: list = field(default_factory=list)
    errors: list = field(default_factory=list)
    last: str = "In"

    def add(self, name, kind, *, rejects=False, **options):
        self.steps.append(transform(name, kind, distribute=False, **options))
        self.hops.append((self.last, name))
        if rejects:
            self.steps.append(dummy(f"{name} errors"))
            self.hops.append((name, f"{name} errors"))
            self.errors.append((name, f"{name} errors"))
        self.last = name

    def branch(self, name):
        """A second stream from the last step, with a row for each key."""
        main = self.last
        self.add(name, "UniqueRowsByHashSet", fields=listed("k"))
        self.last = main
        return name

    def convert(self, name):
        copy = {"field_name": name, "calc_type": "COPY_FIELD", "field_a": "digits", "value_type": "String"}
        self.add(f"{name} copy", "Calculator", calculation=copy)
        self.add(name, "SelectValues", rejects=True, fields={"meta": {"name": name, "type": "Integer"}})

    def calculate(self, name):
        function, operand = self.chance.choice(["ADD", "MULTIPLY", "ROUND_1"]), self.chance.choice(["x", "big"])
        tags = {"calc_type": function, "field_a": operand, "field_b": "k", "value_type": "String"}
        self.add(name, "Calculator", calculation={"field_name": name, **tags})

    def formula(self, name):
        text = self.chance.choice(['[word] & "-" & [k]', "IF([x] > 1, [word], [digits])", "UPPER(TRIM([word]))"])
        self.add(name, "Formula", formulas={"formula": {"field_name": name, "formula": text, "value_type": 2}})

    def script(self, name):
        source = "var seen = (typeof seen == 'undefined' ? 0 : seen) + 1; var made = seen + ':' + word"
        scripts = {"jsScript": {"jsScript_type": 0, "jsScript_name": "s", "jsScript_script": source}}
        self.add(name, "ScriptValueMod", jsScripts=scripts, fields=listed({"name": "made", "rename": name, "type": 2}))

    def filter(self, name):
        function = self.chance.choice(["IS NOT NULL", "<=", "<>"])
        self.add(name, "FilterRows", compare={"condition": {"leftvalue": "k", "function": function, "rightvalue": "x"}})

    def sort(self, name):
        keys = self.chance.sample(["k", "word", "big"], 2)
        order = {"ascending": self.chance.random() < 0.5, "case_sensitive": self.chance.random() < 0.5}
        self.add(name, "SortRows", fields=listed(*({"name": key, **order} for key in keys)))

    def unique(self, name):
        counting = {"count_rows": self.chance.random() < 0.5, "count_field": name, "reject_duplicate_row": True}
        self.add(name, "Unique", rejects=True, fields=listed("k"), **counting)

    def number(self, name):
        self.add(name, "Sequence", valuename=name, use_counter=True, max_value=self.chance.randrange(2, 40))

    def number_runs(self, name):
        self.add(name, "FieldsChangeSequence", resultfieldName=name, fields=listed("k"))

    def look_around(self, name):
        tags = {"subject": "word", "type": self.chance.choice(["LEAD", "LAG"]), "valuefield": self.chance.randrange(5)}
        self.add(name, "AnalyticQuery", group=listed("k"), fields=listed({"aggregate": name, **tags}))

    def repeat(self, name):
        repeats = listed({"type": "previous_when_null", "source_field": "word", "target_field": name})
        self.add(name, "RepeatFields", repeats=repeats)

    def total_beside(self, name):
        totals = aggregates(name, self.chance, *FOLDS, "CUM_SUM", "CUM_AVG")
        self.add(name, "GroupBy", all_rows=True, group=listed("k"), fields=totals)

    def split(self, name):
        self.add(name, "SplitFieldToRows3", splitfield="word", delimiter=",", newfield=name)

    def sample(self, name):
        self.add(name, "SampleRows", linesrange="2..9,11,15..70")

    def look_up(self, name):
        lookup = {"key": {"name": "k", "field": "k"}, "value": {"name": "word", "rename": name, "type": "String"}}
        self.add(name, "StreamLookup", lookup=lookup, **{"from": self.branch(f"{name} keys")})
        self.hops.append((f"{name} keys", name))

    def join(self, name):
        sides = {"transform1": self.last, "transform2": self.branch(f"{name} keys"), "keys_1": KEY, "keys_2": KEY}
        self.add(name, "MergeJoin", join_type=self.chance.choice(["INNER", "FULL OUTER"]), **sides)
        self.hops.append((f"{name} keys", name))

    def compare(self, name):
        sides = {"reference": self.branch(f"{name} keys"), "compare": self.last}
        self.add(name, "MergeRows", keys=KEY, values={"value": "word"}, flag_field=name, **sides)
        self.hops.append((f"{name} keys", name))

    def group(self, name):
        kind = self.chance.choice(["GroupBy", "MemoryGroupBy"])
        self.add(name, kind, group=listed("k"), fields=aggregates(name, self.chance, *FOLDS))

    def write(self, name):
        file = {"name": "${PROJECT_HOME}/rows", "extention": "csv", "splitevery": self.chance.choice([0, 7])}
        self.add(name, "TextFileOutput", separator=",", enclosure='"', header=True, format="UNIX", file=file)


STEPS = (
    *("convert", "calculate", "formula", "script", "filter", "sort", "unique", "number", "number_runs", "look_around"),
    *("repeat", "total_beside", "split", "sample", "look_up", "join", "compare"),
)


def generated(seed):
    chance = random.Random(seed)
    drawing = Drawing(chance, [{**grid("In", FIELDS, random_rows(chance, 50)), "distribute": False}])
    for number, step in enumerate([*chance.choices(STEPS, k=4), *["group"] * chance.randrange(2), "write"]):
        getattr(drawing, step)(f"{step} {number}")
    return pipeline(*drawing.steps, hops=drawing.hops, errors=drawing.errors)


def result_of(definition, home, batch_rows):
    home.mkdir()
    outcome = prepare(definition, home=home)
    outcome.execution.exchange.batch_rows = batch_rows
    assert outcome.execution.run().success, outcome.log
    rows = {name: repr(outcome.rows(name)) for name, batches in outcome.written.items() if batches}
    counters = {copy.step.name: copy.counters.as_dict() for copy in outcome.execution.copies}
    return rows, counters, {file.name: file.read_bytes() for file in home.iterdir()}


@pytest.mark.parametrize("seed", range(int(os.environ.get("TEST_SEEDS", 24))))
def test_rows_counters_and_files_do_not_depend_on_where_batches_end(seed, tmp_path):
    definition = generated(seed)
    whole = result_of(definition, tmp_path / "whole", BATCH_ROWS)
    for size in (1 + seed % 4, 5 + seed % 25):
        assert result_of(definition, tmp_path / str(size), size) == whole
