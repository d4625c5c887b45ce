"""Siblings share one rendering, and each must still get exactly what it would get alone."""

import os
import re
from random import Random

import pytest

from podfit import PodfitError
from podfit.bundles.fleet import Fleet
from podfit.bundles.generate import Selection
from podfit.output.layout import output_of
from podfit.output.stencils import Stencils
from podfit.yamlio.tree import put, walk
from support.examples import BUNDLES, example
from support.manifests import LOCKED_DOWN, MIRROR, env_of, named, objects, template_of
from support.random_cases import random_profile
from support.tools import ROOT, podfit
from support.values import TRICKY

# The first two make the stencil, and the later ones are those that some template or rule minds.
TEXTS = [
    "first",
    "second",
    "third",
    "special",
    "7",
    "900m",
    "quay.io/a/b:1",
    "nginx",
    "$(TZ)",
    "",
    "\x000\x00",
    *TRICKY,
]


class CountingFleet(Fleet):
    renderings = 0

    def render(self, profile):
        self.renderings += 1
        return super().render(profile)


def outcome(make):
    try:
        return make()
    except PodfitError as failure:
        return str(failure)


def through_stencils(files, as_charts=False):
    """The outputs or errors, each held to the profile's own, and how many renderings they took."""
    fleet, plain = CountingFleet(Selection()), Fleet(Selection())
    stencils, outcomes = Stencils(fleet, as_charts), []
    for file in map(str, files):
        outcomes.append(outcome(lambda f=file: stencils.output(fleet.load(f))))
        assert outcomes[-1] == outcome(lambda f=file: output_of(plain.generate(f), as_charts))
    return outcomes, fleet.renderings


def cluster(number, **more):
    proxy = f"http://proxy-{number}.corp.example:3128"
    return {
        "extends": "_base.yaml",
        "proxy": {"http": proxy, "https": proxy},
        "labels": {"cluster": f"c{number}"},
        "env": {"SITE": f"site #{number}"},
        "bundles": {"cloudcasa": {"values": {"clusterId": f"id-{number}"}}},
        **more,
    }


@pytest.fixture
def siblings(write):
    def make(sources, base=LOCKED_DOWN + "admission: {mode: none}"):
        write("_base.yaml", base)
        return [write(f"c{number}.yaml", source) for number, source in enumerate(sources)]

    return make


@pytest.mark.parametrize("as_charts", [False, True])
def test_thirty_clusters_take_three_renderings(siblings, as_charts):
    outputs, renderings = through_stencils(siblings(map(cluster, range(30))), as_charts)
    assert renderings == 3
    path = "agent/cloudcasa/objects.yaml" if as_charts else "agent/cloudcasa.yaml"
    pod = template_of(named(objects(outputs[29].bodies[path]), "Deployment"))
    env = env_of(pod["spec"]["containers"][0])
    assert (env["AMDS_CLUSTER_ID"], env["SITE"], pod["metadata"]["labels"]["cluster"]) == (
        "id-29",
        "site #29",
        "c29",
    )
    assert (
        "http://proxy-29.corp.example:3128"
        in outputs[29].bodies["extras/cloudcasa/customization.yaml"]
    )


def test_a_family_whose_texts_are_read_is_soon_left_alone(siblings):
    """The policy holds the proxy inside a CEL expression."""
    outputs, renderings = through_stencils(siblings(map(cluster, range(10)), LOCKED_DOWN))
    assert renderings == 10 + 3
    assert "proxy-9.corp" in outputs[9].bodies["agent/admission.yaml"]


def test_a_sibling_keeps_its_own_warnings(siblings):
    sources = [cluster(n, security={"preset": "restricted"}) for n in range(6)]
    sources[3]["proxy"]["http"] = "http://me:secret@proxy:3128"
    outputs, renderings = through_stencils(siblings(sources, "admission: {mode: none}"))
    assert renderings == 3
    assert [each.code for each in outputs[3].warnings] == [
        "proxy-credentials",
        "no-numeric-user",
        "not-covered",
    ]
    assert [each.code for each in outputs[5].warnings] == ["no-numeric-user", "not-covered"]
    assert outputs[5].warnings[0].at.file.endswith("c5.yaml")


@pytest.fixture
def own_bundle(write, siblings):
    def make(template, texts=TEXTS, schema="{}"):
        write("mine/bundle.yaml", "{description: d, namespace: ns, roles: {agent: {version: 1}}}")
        write("mine/values.schema.json", schema)
        write(
            "mine/agent/a.yaml.j2", "{% macro shown() %}{{ values.id }}{% endmacro %}\n" + template
        )
        base = (
            MIRROR + "bundles: {mine: {path: mine}}\ndefaults: {resources: {limits: {cpu: 500m}}}"
        )
        sources = (
            {"extends": "_base.yaml", "bundles": {"mine": {"values": {"id": text}}}}
            for text in texts
        )
        return through_stencils(siblings(sources, base))

    return make


SECRET = "apiVersion: v1\nkind: Secret\nmetadata: {name: c}\nstringData:\n  k: "
POD = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n  - name: c\n    "


@pytest.mark.parametrize(
    "template",
    [
        SECRET + "{{ values.id }}",
        SECRET + "{{ shown() }}",
        SECRET + "{{ [{'a': values['id'] or 'unset'}] }}",
        SECRET + "{{ 'yes' if 'cial' in values.id else values.id }}",
        POD + "env: [{name: AN_IMAGE, value: {{ values.id }} }]",
    ],
)
def test_a_text_that_is_only_copied_needs_no_rendering(own_bundle, template):
    outputs, renderings = own_bundle(template)
    assert renderings < len(TEXTS)
    assert " third\n" in outputs[2].bodies["agent/mine.yaml"]


@pytest.mark.parametrize(
    "template",
    [
        SECRET + "x-{{ values.id }}",
        *(
            SECRET + "{{ " + expression + " }}"
            for expression in (
                "values.id == 'special'",
                "values.id != 'special'",
                "values.id in ['special']",
                "values.id in 'a special one'",
                "values.id > 'sf'",
                "values.id.startswith('sp')",
                "values.id[1:2] == 'p'",
                "{'special': 1}[values.id] | default(0)",
                "values.id | int",
                "values.id | float",
                "values.id | length > 6",
                "values.id is lower",
                "values.id | list | last == 'l'",
                "'special' in values | string",
                "'special' in values | yaml",
                "'special' in values | json",
                "'special' in '%s' % values.id",
                "'special' in '{}'.format(values.id)",
                "'special' in shown() | text",
                "shown() | data == 'special'",
            )
        ),
        POD + "image: {{ values.id }}",
        POD + "args: [--image, {{ values.id }}]",
        POD + "resources: {requests: {cpu: {{ values.id }} }}",
        "apiVersion: a.example/v1\nkind: A\nmetadata: {name: a}\nspec: {containers: [{image: {{ values.id }} }]}",
    ],
)
def test_a_text_that_is_read_gets_a_rendering_of_its_own(own_bundle, template):
    assert own_bundle(template)[1] >= len(TEXTS)


def test_values_are_checked_for_every_sibling(own_bundle):
    schema = '{"properties": {"id": {"type": "string", "maxLength": 2}}}'
    outputs, renderings = own_bundle(
        SECRET + "{{ values.id }}", ["a", "b", "c", "long", "d"], schema
    )
    assert renderings == 3 and re.match(r".*c3\.yaml:5:11: bundles\.mine\.values\.id", outputs[3])


def test_siblings_in_other_folders_read_their_own_files(write):
    files = []
    for name in "abc":
        write(f"{name}/vendor.yaml", SECRET + ("other" if name == "c" else "same"))
        files.append(write(f"{name}/p.yaml", "bundles: {v: {manifests: vendor.yaml}}"))
    assert "k: other" in through_stencils(files)[0][2].bodies["agent/v.yaml"]


@pytest.mark.parametrize("seed", range(int(os.environ.get("PODFIT_RANDOM_PROFILES", 25))))
def test_on_seeded_families(siblings, seed):
    random = Random(seed)
    source = {**example(BUNDLES[seed % 5]), **random_profile(random)}
    source["admission"] = {"mode": random.choice(["none", "none", "policy"])}
    leaves = [
        (path, old)
        for path, old in walk(source)
        if isinstance(old, str)
        and {"values", "env", "labels", "annotations", "http", "https"} & {*path}
    ]
    varied, sources = random.sample(leaves, min(len(leaves), random.randint(1, 2))), []
    for number in range(8):
        sibling = source
        for path, old in varied:
            own = re.sub(r"(\w)(\W*\d*)$", rf"\1{'abcdefgh'[number]}\2", old)
            sibling = put(sibling, path, own if number < 3 else random.choice([own, old, *TEXTS]))
        sources.append(sibling)
    assert len(through_stencils(siblings(sources))[0]) == 8


def test_no_rule_asks_for_the_exact_type_of_a_text():
    """`type(value) is str` would take a blank for no text at all, and skip it in silence."""
    package = ROOT / "generator" / "podfit"
    files = [
        file
        for layer in ("kube", "rules", "engine", "admission")
        for file in (package / layer).rglob("*.py")
    ]
    exact = re.compile(r"type\(.*\) (?:is|is not|in|not in|==|!=) \(?(?:\w+, )*str\b")
    assert files and [file.name for file in files if exact.search(file.read_text())] == []


def test_a_filled_tree_is_current_and_guarded_like_any_other(siblings, tmp_path):
    files, out = siblings(map(cluster, range(6))), tmp_path / "out"
    for file in files:
        podfit("generate", file, "--out", out)
    podfit("generate", *files, "--out", out, "--check")
    with (out / "c5" / "agent" / "cloudcasa.yaml").open("a") as edited:
        edited.write("# by hand\n")
    assert (
        "c5/agent/cloudcasa.yaml:1:1: this file was edited by hand"
        in podfit("generate", *files, "--out", out, code=2).stderr
    )
