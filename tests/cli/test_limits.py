"""Past a limit, podfit exits 2.

Commands run under 1 GiB of memory and a cap on CPU time. The cap is many times what any case needs,
so that it stops only a runaway, on a slow machine too.
"""

import pytest

from podfit import PodfitError, limits
from podfit.yamlio import stream as aliases
from podfit.yamlio import stream as yaml_stream
from support.manifests import PROXY, fit, stream, workload
from support.tools import BIN, run

CAPPED = ("bash", "-c", 'ulimit -v 1048576 -t 60; exec "$@"', "-", BIN / "podfit")
POD = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
TOWER = "a0: &a0 x\n" + "".join(
    f"a{n}: &a{n} {'[' * 150}*a{n - 1}{']' * 150}\n" for n in range(1, 30)
)
TOO_MUCH = {
    "flow nesting": "a: " + "[" * 200_000,
    "block nesting": "a:\n" + "- " * 200_000 + "x",
    "just past the nesting": "a: " + "[" * 200 + "]" * 200,
    "alias expansion": BOMB,
    "nesting through aliases": TOWER,
}


def refused(*arguments, **options):
    done = run(*CAPPED, *arguments, code=2, **options)
    assert done.stdout == "" and "limit" in done.stderr and "Traceback" not in done.stderr, (
        done.stderr
    )
    assert len(done.stderr) < 5000


@pytest.mark.parametrize("case", TOO_MUCH)
def test_in_a_manifest_and_in_a_profile(case, write):
    refused("post-render", "-p", write("p.yaml", PROXY), stdin=POD + TOO_MUCH[case])
    refused("validate", write("p.yaml", TOO_MUCH[case]))


def test_nesting_up_to_the_limit_works():
    deep = (
        "apiVersion: example.com/v1\nkind: Deep\nspec: "
        + "{a: " * 192
        + "{podSpec: {containers: [{image: a}]}}"
        + "}" * 192
    )
    assert "HTTP_PROXY" in fit(PROXY, deep).text


@pytest.mark.slow
def test_input_size(write):
    refused("post-render", "-p", write("p.yaml", PROXY), "/dev/zero")
    refused("validate", "/dev/zero")
    refused(
        "post-render",
        "-p",
        write("p.yaml", PROXY),
        stdin=POD + "a: " + "x" * limits.DOCUMENT_CHARACTERS,
    )
    refused("post-render", "-p", write("p.yaml", PROXY), stdin="---\n" * (limits.DOCUMENTS + 1))
    refused(
        "post-render",
        "-p",
        write("p.yaml", PROXY),
        stdin=POD + "a: [" + "[]," * limits.DOCUMENT_COLLECTIONS + "]",
    )


@pytest.mark.slow
def test_a_document_of_too_many_scalars(write):
    manifest = POD + "a: [" + "a," * limits.DOCUMENT_SCALARS + "]"
    refused("post-render", "-p", write("p.yaml", PROXY), stdin=manifest)


def test_extends_depth(write):
    for number in range(limits.EXTENDS_DEPTH + 1):
        write(f"p{number}.yaml", f"extends: [p{number + 1}.yaml, p{number + 1}.yaml]")
    last = write(f"p{limits.EXTENDS_DEPTH + 1}.yaml", "{}")
    refused("validate", last.with_name("p0.yaml"))
    run(BIN / "podfit", "validate", last.with_name("p1.yaml"))


@pytest.mark.parametrize(
    "template",
    [
        "{% for _ in range(99999) %}" + "# padding" * 200 + "\n{% endfor %}",
        "{% set l = range(99999) | list %}{% for a in l %}{% for b in l %}{% endfor %}{% endfor %}",
        "{% macro f(n) %}{% if n %}{{ f(n - 1) }}{{ f(n - 1) }}{% endif %}{% endmacro %}{{ f(60) }}",
        "a: {{ 'x' * 10**10 }}",
        "a: {{ 9 ** 9 ** 9 ** 9 }}",
        "a: {{ 'x'.ljust(10**10) }}",
        "{% macro f(s, n) %}{{ f(s ~ s, n - 1) if n else s }}{% endmacro %}a: {{ f('x', 40) }}",
        "{% macro f(l, n) %}{{ f([l, l], n - 1) if n else l }}{% endmacro %}a: {{ f(1, 60) }}",
        "{% include 'agent/main.yaml.j2' %}",
    ],
)
@pytest.mark.slow
def test_template_output(template, write):
    write("mine/bundle.yaml", "{description: d, namespace: ns, roles: {agent: {version: 1}}}")
    write("mine/agent/main.yaml.j2", template)
    refused("generate", write("p.yaml", "bundles: {mine: {path: mine}}"))


@pytest.mark.parametrize(
    "text",
    [
        "a:" * 200_000,
        "a/" * 200_000 + ":1",
        "a-" * 250 + "!:1",
        "://" * 100_000 + "@",
        "image: a " * 50_000 + "containers",
    ],
    ids=lambda text: text[:9],
)
@pytest.mark.slow
def test_long_strings_take_no_long_time(text, write):
    profile = write("p.yaml", "registry: {mirrors: {'*': m.example}}")
    app = stream(workload({"image": text[:600], "env": [{"name": "IMAGE", "value": text}]}))
    run(*CAPPED, "images", "-p", profile, stdin=app)


def pods(lines):
    return "".join(f"---\n{POD}{line}\n" for line in lines)


@pytest.fixture
def parses(monkeypatch):
    """Every text that is parsed, as a measure of work that no machine's speed changes."""
    texts = []
    real_parse = yaml_stream.parse

    def recording_parse(text, *arguments):
        texts.append(text)
        return real_parse(text, *arguments)

    monkeypatch.setattr(yaml_stream, "parse", recording_parse)
    monkeypatch.setattr(aliases, "parse", recording_parse)
    return texts


ALIASES_ACROSS_DOCUMENTS = {
    "each doubles the last": pods(BOMB.splitlines()[:22]),
    "each repeats one large anchor": pods(["a: &a " + "x" * 100_000] + ["b: *a"] * 100),
    "each stays just within its own limit": pods(["a: 1"] + [BOMB[: BOMB.index("a15:")]] * 20),
}


@pytest.mark.parametrize("case", ALIASES_ACROSS_DOCUMENTS)
def test_a_stream_that_expands_too_far_is_refused_at_its_first_alias(case):
    text = ALIASES_ACROSS_DOCUMENTS[case]
    with pytest.raises(PodfitError, match="aliases expand past the limit"):
        yaml_stream.split(text, "test")[1].parse()
    with pytest.raises(PodfitError) as refusal:
        fit(PROXY, text)
    assert len(refusal.value.problems) == 1


def test_a_long_chain_of_aliases_parses_each_document_once(parses):
    links = [f"a: &a{n} {n}\nb: *a{n - 1}" for n in range(1, 2000)]
    documents = yaml_stream.split(pods(["a: &a0 0", *links]), "test")
    assert documents[-1].parse().value["b"] == 1998
    assert len(parses) == len(documents) + 1


def test_many_places_in_one_list_take_one_parse(parses):
    [_, document] = yaml_stream.split("a: 1\n---\nitems:\n" + "- {a: 1}\n" * 500, "test")
    places = [document.locate(("items", index, "a")) for index in range(500)]
    assert [(at.line, at.column) for at in places] == [(line, 7) for line in range(4, 504)]
    assert len(parses) == 1
