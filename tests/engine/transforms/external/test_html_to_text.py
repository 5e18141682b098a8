import pytest

from tests.engine.support import grid, pipeline, run, transform


@pytest.mark.parametrize(
    ("html", "normalised", "whole"),
    [
        ("<p>A <b>b</b>c</p><p>D&nbsp;&amp;  é</p>x<br>y", "A bc D & é x y", "A bcD\xa0&  éx\ny"),
        ("<html><body><h1>A</h1>\r\n<script>x<y</script>b<!-- c -->d</body></html>e", "A bde", "A\r\nbde"),
        ("<ul><li>a<li>b</ul><table><tr><td>1<td>2</table>e", "a b 1 2 e", "ab12e"),
        ("a<pre>\n x\n  y </pre>b", "a  x\n  y b", "a x\n  y b"),
        (" ", None, None),
    ],
)
def test_it_gives_the_text_of_a_page(html, normalised, whole):
    steps = [transform(f"{each}", "Html2Text", htmlField="html", normalisedText=each) for each in (True, False)]
    assert run(pipeline(grid("In", ["html"], [[html]]), *steps)).rows("False")[0][1:] == (normalised, whole)
