from bs4 import BeautifulSoup

from jobs.pages.widgets import LongSelect


def test_a_long_select_keeps_markup_as_text_and_marks_what_was_chosen():
    odd = "\"><img src=x>'&{0}.hpl"
    html = LongSelect(choices=[("", "Any"), (odd, odd), (7, "Seven")]).render("file", odd)
    options = BeautifulSoup(html, "html.parser").select("select[name=file] > *")
    assert [(each["value"], each.text, each.has_attr("selected")) for each in options] == [
        ("", "Any", False),
        (odd, odd, True),
        ("7", "Seven", False),
    ]
