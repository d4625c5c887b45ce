import json
from math import inf, nan
from pathlib import Path
from random import Random

import pytest
from jsonschema import Draft202012Validator
from referencing.exceptions import Unresolvable

from podfit.profile.node import parse_node
from podfit.profile.schema import QuickValidator, Schema, shipped_schema, violations
from podfit.profile.schema_errors import schema_fault
from podfit.yamlio.tree import put, walk
from support.manifests import data
from support.random_cases import random_profile
from support.tools import ROOT, podfit

SCHEMAS = [*ROOT.glob("schemas/*.json"), *ROOT.glob("templates/**/values.schema.json")]


@pytest.mark.parametrize("path", SCHEMAS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_every_key_has_a_description(path):
    schema = json.loads(path.read_text())
    Draft202012Validator.check_schema(schema)
    keys = [
        (at, value)
        for at, value in walk(schema)
        if at[-2:-1] == ("properties",) and at[-3:-2] != ("properties",)
    ]
    assert keys and [at for at, value in keys if not value.get("description")] == []


@pytest.mark.parametrize("path", SCHEMAS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_shipped_schema_needs_no_slow_validator_for_valid_input(path):
    schema = json.loads(path.read_text())
    schema.pop("required", None)
    assert QuickValidator(schema).accepts({})


@pytest.mark.slow
def test_the_quick_validator_and_the_explaining_one_agree_on_profiles():
    definition, random = shipped_schema("profile").definition, Random(0)
    quick = QuickValidator(definition)
    verdicts = set()
    for _ in range(400):
        profile = random_profile(random)
        path, old = random.choice(list(walk(profile))[1:])
        new = random.choice([None, -1, 1.5, True, "", "é", f"{old}\n", [], [None], {}, {"x": 1}])
        profile = put(profile, path, new)
        accepted = quick.accepts(profile)
        assert accepted == (list(violations(definition, profile)) == []), profile
        verdicts.add(accepted)
    assert verdicts == {True, False}


AWKWARD_VALUES = [
    *(None, True, False, 0, 1, 1.0, -0.0, 0.3, 1e19, 1e308, inf, -inf, nan),
    *(2**53 + 1, float(2**53), 2**63, 2**64 - 1, 10**19 + 1, -(2**63) - 1, 10**400),
    *("", "a", "a\n", "\u0663", "\ufeff", "\x1c", "\U0001f600", "\ud800", "not-an-email"),
    *([], [1, True], [1, 1.0], [nan], ["\ud800"], [2**53 + 1, float(2**53)]),
    *({}, {"a": 1}, {"a\n": 1}, {"\u0663": 1}, {"\ud800": 1}, {"a": inf}),
]
AWKWARD_SCHEMAS = [
    *({"type": name} for name in ("null", "integer", "number", "string", "boolean")),
    *({"pattern": text} for text in ("^a$", "^a$|^b", r"^\d$", r"^\S$", r"(?P<x>a)\Z", "(?i)A")),
    *({"minimum": bound} for bound in (0, 2**53 + 1, 10**19 + 1, 1e19, inf)),
    *({"maximum": bound} for bound in (0, float(2**53), 2**63, 10**19 - 1, 1e19, nan)),
    *({"const": value} for value in (1, None, 2**53 + 1, 1e19, nan)),
    {"enum": [None, 0, 2**53 + 1, "\ud800"]},
    {"maxLength": 1},
    {"uniqueItems": True},
    {"multipleOf": 0.1, "minimum": 0, "maximum": 1},
    {"format": "email"},
    {"propertyNames": {"pattern": "^a$"}},
    {"additionalProperties": {"maximum": 5}},
    {"patternProperties": {r"^\d$": False}},
    {"patternProperties": {r"^a\Z": False}},
    {"dependencies": {"a": ["b"]}},
]


@pytest.mark.parametrize("schema", AWKWARD_SCHEMAS, ids=ascii)
def test_the_quick_validator_never_accepts_what_the_explaining_one_refuses(schema):
    # Under `not`, being too strict turns into being too lenient, so both directions are tried.
    for definition in (schema, {"not": schema}):
        quick = QuickValidator(definition)
        for value in AWKWARD_VALUES:
            if quick.accepts(value):
                assert list(violations(definition, value)) == [], (definition, value)


@pytest.mark.parametrize(
    ("schema", "value", "message"),
    [
        ({"format": "email"}, "nobody", None),
        ({"type": "number"}, ".inf", None),
        ({"type": "number", "maximum": 5}, ".inf", "a must be at most 5, not '.inf'"),
        ({"pattern": r"^(?P<x>b)\Z"}, "b", None),
        ({"pattern": "^b$"}, '"b\\n"', "a must be text that matches ^b$, not 'b\n'"),
        ({"patternProperties": {r"b\Z": {"type": "object"}}}, "{b: {}}", None),
    ],
)
def test_the_explaining_validator_has_the_last_word(schema, value, message):
    tree = parse_node(f"a: {value}", "values.yaml")
    problems = Schema({"properties": {"a": schema}}).check(tree)
    assert [problem.message for problem in problems] == ([message] if message else [])


def test_a_pattern_that_python_cannot_read_makes_a_schema_unusable():
    assert "is not a 'regex'" in schema_fault({"pattern": r"^\p{L}+$"})


def test_a_reference_to_a_file_is_never_followed(write):
    schema = {"$ref": Path(write("anything.json", "{}")).as_uri()}
    assert "only to its own parts" in schema_fault(schema)
    assert not QuickValidator(schema).accepts(1)
    with pytest.raises(Unresolvable):
        list(violations(schema, 1))


def test_the_editor_schema_takes_the_examples_and_knows_bundle_values():
    validator = Draft202012Validator(json.loads(podfit("schema").stdout))
    for path in ROOT.glob("profiles/*.yaml"):
        validator.validate(data(path.read_text()))
        assert path.read_text().startswith("# yaml-language-server: $schema=")
    assert not validator.is_valid({"bundles": {"cloudcasa": {"values": {"clusterID": "a"}}}})
