import pytest

from tests.engine.support import grid, pipeline, run, transform


@pytest.mark.parametrize(
    ("html", "normalised", "whole"),
    [
        ("<p>A <b>b</b>c</p><p>D&nbsp;&amp;  é</p>x<br>y", "A bc D & é x y", "A bcD\xa0&  éx\ny"),
        ("<html><body><h1>A</h1>\r\n<script>x<y</script>b<!-- c -->d</body></html>e", "A bde", "A\r\nbde"),
        ("<ul><li>a<li>b</ul><table><tr><td>1<td>2</table>e", "a b 1 2 e", "ab12e"),
        ("a<pre>\n x\n  y </pre>b", "a  x\n  y b", "a x\n  y b"),
        ("<title>A<title><p>b</p>", "A b", "Ab"),
        (" ", None, None),
    ],
)
def test_it_gives_the_text_of_a_page(html, normalised, whole):
    steps = [transform(f"{each}", "Html2Text", htmlField="html", normalisedText=each) for each in (True, False)]
    assert run(pipeline(grid("In", ["html"], [[html]]), *steps)).rows("False")[0][1:] == (normalised, whole)


def clean(html, safelist, **settings):
    step = transform("Clean", "Html2Text", htmlField="html", cleanOnly=True, safelistType=safelist)
    return run(pipeline(grid("In", ["html"], [[html]]), step), **settings)


LINKS = (
    '<p>A <b>b</b> <script>x</script><a href=" HTTP://a/b" onclick="x">c</a><a href="javascript:x">&lt;&nbsp;</a></p>'
)
BLOCKS = "<div><h1>T</h1><ul><li>a</li><li><p>b</p>c</li></ul>d<br>e</div>"


@pytest.mark.parametrize(
    ("html", "safelist", "expected"),
    [
        (LINKS, "none", "A b  c&lt;&nbsp;"),
        (LINKS, "simpleText", "A <b>b</b>  c&lt;&nbsp;"),
        (
            LINKS,
            "basic",
            '<p>A <b>b</b>  <a href="http://a/b" rel="nofollow">c</a><a rel="nofollow">&lt;&nbsp;</a></p>',
        ),
        (BLOCKS, "basic", "T\n<ul>\n <li>a</li>\n <li>\n  <p>b</p>\n  c\n </li>\n</ul>\nd\n<br>\ne"),
        (
            '<img src="https://a/i" alt=\'"<\'><img src="i">',
            "basicWithImages",
            '<img src="https://a/i" alt="&quot;&lt;"><img>',
        ),
        (
            "<table><tr><td>1</table>",
            "relaxed",
            "<table>\n <tbody>\n  <tr>\n   <td>1</td>\n  </tr>\n </tbody>\n</table>",
        ),
    ],
)
def test_cleaning_keeps_what_the_safelist_allows_in_hops_layout(html, safelist, expected):
    assert clean(html, safelist).rows("Clean")[0][1] == expected


def test_a_page_that_is_nested_too_deeply_to_be_cleaned_is_named():
    assert "nested too deeply" in clean("<b>" * 1500, "basic", succeeds=False).result.reason
