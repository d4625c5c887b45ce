"""A fleet reuses work between profiles, and none may get anything of its neighbour's."""

import json
from random import Random

import pytest

from podfit import PodfitError, limits
from podfit.bundles.fleet import Fleet
from podfit.bundles.generate import Selection
from support.examples import BUNDLES, example
from support.manifests import PROXY, objects
from support.random_cases import random_profile
from support.tools import podfit

HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\n"
MACRO = "{% macro shown() %}{{ values.id }}{% endmacro %}\n"
TEXTS = ["first", "second", "a: b # c", "two\nlines\n", "true", "", "first"]


@pytest.fixture
def fleet_of(write):
    """Renders a template for each of several `values`, in one fleet."""

    def render(template, *all_values):
        write("mine/bundle.yaml", "{description: d, namespace: ns, roles: {agent: {version: 1}}}")
        write("mine/values.schema.json", "{}")
        write("mine/agent/a.yaml.j2", template)
        write("mine/agent/_whole.j2", "{{ values | json }}")
        fleet = Fleet(Selection())
        for values in all_values:
            file = write("p.yaml", {"bundles": {"mine": {"path": "mine", "values": values}}})
            yield objects(fleet.generate(str(file)).text)[0]["data"]

    return render


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("{k: {{ values.id }} }", lambda text: {"k": text}),
        ("{k: 'x-{{ values.id }}'}", lambda text: {"k": f"x-{text}"}),
        ("{'k{{ values.id }}': v}", lambda text: {f"k{text}": "v"}),
        ("{k: {{ shown() }} }", lambda text: {"k": text}),
        ("{k: {{ shown() | text | upper }} }", lambda text: {"k": text.upper()}),
        ("{k: {{ shown() | data | upper }} }", lambda text: {"k": text.upper()}),
        ("{{ {'k': shown()} }}", lambda text: {"k": text}),
        (
            "{k: {{ values.id }}, m: {{ values.id | upper }} }",
            lambda text: {"k": text, "m": text.upper()},
        ),
        (
            "{k: {% if values.id == 'second' %}it{% else %}{{ values.id }}{% endif %} }",
            lambda text: {"k": "it" if text == "second" else text},
        ),
        ("{k: {{ values['id'] }} }", lambda text: {"k": text}),
        ("{k: {% include 'agent/_whole.j2' %} }", lambda text: {"k": json.dumps({"id": text})}),
        ("{% set values = {'id': 'own'} %}{k: {{ values.id }} }", lambda _: {"k": "own"}),
    ],
)
def test_each_profile_gets_its_own_value_however_the_template_uses_it(fleet_of, body, expected):
    results = fleet_of(f"{MACRO}{HEAD}data: {body}", *({"id": text} for text in TEXTS))
    assert list(results) == [expected(text) for text in TEXTS]


def test_a_printed_value_may_change_its_type(fleet_of):
    given = ["text", 1, True, ["a"], "again", {"a": "b"}]
    results = fleet_of(HEAD + "data: {k: {{ values.id }} }", *({"id": each} for each in given))
    assert json.dumps(list(results)) == json.dumps([{"k": each} for each in given])


def test_a_value_that_only_the_neighbour_has_is_an_error(fleet_of):
    results = fleet_of(HEAD + "data: {k: {{ values.id }} }", {"id": "a"}, {})
    assert next(results) == {"k": "a"}
    with pytest.raises(PodfitError, match=r"a\.yaml\.j2:4:1: template error: .* 'id'"):
        next(results)


def test_the_limit_on_output_holds_for_a_template_that_is_not_rendered_again(fleet_of):
    template = HEAD + "data: {k: '{% for _ in range(20) %}{{ values.id }}{% endfor %}'}"
    results = fleet_of(template, {"id": "a"}, {"id": "a" * (limits.TEMPLATE_CHARACTERS // 19)})
    assert next(results) == {"k": "a" * 20}
    with pytest.raises(PodfitError, match="passes the limit of 8 MiB"):
        next(results)


@pytest.mark.parametrize("bundle", BUNDLES)
@pytest.mark.parametrize("mode", ["none", "webhook"])
def test_seeded_children_of_one_parent_render_as_they_do_alone(write, bundle, mode):
    def outcome(fleet, file):
        try:
            result = fleet.generate(str(file))
        except PodfitError as failure:
            return str(failure)
        return result.text, [extra.text for extra in result.extras], result.warnings

    admission = {
        "mode": mode,
        "namespaces": ["apps"],
        "webhook": {"image": "corp.example/podfit:1"},
    }
    write("_base.yaml", {**example(bundle, PROXY), "admission": admission})
    fleet, random, outcomes = Fleet(Selection()), Random(bundle + mode), []
    for number in range(6):
        own = {k: v for k, v in random_profile(random).items() if random.random() < 0.2}
        file = write(f"p{number}.yaml", {**own, "extends": "_base.yaml"})
        outcomes.append(outcome(fleet, file))
        assert outcomes[-1] == outcome(Fleet(Selection()), file)
    assert len({each[0] for each in outcomes if type(each) is tuple}) > 1


@pytest.mark.parametrize("jobs", [1, 2])
def test_errors_from_every_step_are_reported_in_the_profiles_order(write, tmp_path, jobs):
    good = example("cloudcasa", PROXY)
    for number in range(45):
        write(f"profiles/p{number:02}.yaml", good)
    write("profiles/p03.yaml", {**good, "bundles": {"cloudcassa": {}}})
    write("profiles/p04.yaml", {**good, "proxxy": {}})
    write("profiles/p44.yaml", {**good, "metadata": {"name": "p00"}})
    out = tmp_path / "out"
    done = podfit("generate", tmp_path / "profiles", "--out", out, "--jobs", jobs, code=2)
    places = [line for line in done.stderr.splitlines() if not line.startswith(" ")]
    assert [place.partition(":")[0][-8:] for place in places] == [
        "p03.yaml",
        "p04.yaml",
        "p44.yaml",
    ]
    assert not out.exists()
