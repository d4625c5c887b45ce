import pytest

from podfit.yamlio.splice import splice, splice_metadata
from podfit.yamlio.stream import split
from podfit.yamlio.tree import put

CRD = "---\n# A comment.\nkind: A\nmetadata:\n  name: a  # kept\nspec:\n  b: 1\nstatus:\n  c: 2\n"
LABEL = ("metadata", "labels", "team")


def both_ways(text, path):
    [document] = split(text, "")
    parsed = document.parse()
    new = put(parsed.value, path, "web")
    return splice_metadata(document, parsed.value, new), splice(document, parsed, new)


def test_it_gives_what_a_whole_splice_does():
    quick, whole = both_ways(CRD, LABEL)
    assert quick == whole
    assert "team: web" in quick.text


@pytest.mark.parametrize(
    ("text", "path"),
    [
        (CRD, ("spec", "b")),
        (CRD + "metadata: {name: b}\n", LABEL),
        (CRD.replace("name: a", "name: &n a").replace("b: 1", "b: *n"), ("metadata", "name")),
        ('kind: A\nmetadata:\n  name: "a\nspec:\n  b"\n', LABEL),
    ],
)
def test_it_declines_where_the_rest_may_matter(text, path):
    assert both_ways(text, path)[0] is None
