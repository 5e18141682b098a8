from engine.runtime.participant import Participant
from engine.runtime.plugin_ids import known_types
from engine.runtime.registry import class_of


def test_each_of_our_own_types_describes_itself():
    classes = [class_of(role, each) for role in ("transform", "action") for each in known_types(role)]
    assert [cls for cls in classes if cls.describe.__func__ is Participant.describe.__func__] == []
