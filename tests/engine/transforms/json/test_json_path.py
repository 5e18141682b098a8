import pytest

from engine.errors import HopError
from engine.formats.json.json_path import JsonPath

DOCUMENT = {
    "a": [{"x": 1, "y": {"z": "p"}, "t": [1, 2]}, {"x": 2.5, "t": []}, {"y": None, "x": "3"}, 5],
    "o": {"k": 1, "x": 9},
    "a b": 1,
}

# What Jayway's JsonPath 2.10 finds with Hop's options.
FOUND = {
    "$.a[*].x": [1, 2.5, "3"],
    "$.a.*.q": [None, None, None],
    "$.a[*].y.z": ["p"],
    "$.a[*].t[*]": [1, 2],
    "$..x": [None, 1, None, 2.5, "3", 9],
    "$..t[0]": [1],
    "$.q": [None],
    "$.q.r": [],
    "$.a[9].x": [],
    "$.a[-1]": [5],
    "$.a[0,1].x": [1, 2.5],
    "$.a[1:].x": [2.5, "3"],
    "$.a[:-2].x": [1, 2.5],
    "$.o.*": [1, 9],
    "$.o['k','w']": [{"k": 1, "w": None}],
    "a[0].x": [1],
    "$.a.[0].x": [1],
    "$.['a b']": [1],
    "$.a[?(@.x>1)].x": [2.5],
    "$.a[?(@.x==3)].x": ["3"],
    "$.a[?(@.x!=1)].x": [2.5, "3"],
    "$.a[?(@.y)].x": [1, "3"],
    "$.a[?(!@.y)].x": [2.5],
    "$.a[?(@.y==null)].x": [2.5, "3"],
    "$.a[?(@.x in [1,'3'])].x": [1, "3"],
    r"$.a[?(@.x =~ /\d/)].x": [1, "3"],
    "$.a[?(@.t empty true)].x": [2.5],
    "$.a[?(@.t contains 2)].x": [1],
    "$.a[?(@.t.length()>1)].x": [1],
    "$.a[?(@.x==$.o.k)].x": [1],
    "$.a[?(@.x > 2 || (@.t size 2 && @.y.z == 'p'))].x": [1, 2.5],
    "$..[?(@.x)].x": [1, 2.5, "3", 9],
}


@pytest.mark.parametrize("path", FOUND)
def test_a_path_finds_what_hop_finds(path):
    assert JsonPath(path).find(DOCUMENT) == FOUND[path]


def test_a_missing_last_name_can_give_nothing_instead_of_null():
    assert JsonPath("$..x", missing_is_null=False).find(DOCUMENT) == [1, 2.5, "3", 9]


def test_a_function_applies_to_each_value():
    assert JsonPath("$.a[*].t.length()").find(DOCUMENT) == [2, 0]


@pytest.mark.parametrize("path", ["$.a b", "$.a[x]", "$.a[?(@.x ==)]", "$.a.nonsense()"])
def test_a_bad_path_is_named(path):
    with pytest.raises(HopError) as failure:
        JsonPath(path)
    assert path in str(failure.value)
