import json
from random import Random

import pytest
from jsonschema import Draft202012Validator

from podfit.profile.schema import shipped_schema
from podfit.profile.schema_errors import ExplainingValidator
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


def test_the_fast_validator_and_the_explaining_one_agree():
    schema, random = shipped_schema("profile"), Random(0)
    explaining = ExplainingValidator(schema.definition)
    verdicts = set()
    for _ in range(400):
        profile = random_profile(random)
        path, old = random.choice(list(walk(profile))[1:])
        profile = put(
            profile,
            path,
            random.choice([None, -1, 1.5, True, "", "é", f"{old}\n", [], [None], {}, {"x": 1}]),
        )
        verdicts.add(accepted := schema.is_plainly_valid(profile))
        assert accepted == explaining.is_valid(profile), profile
    assert verdicts == {True, False}


def test_the_editor_schema_takes_the_examples_and_knows_bundle_values():
    validator = Draft202012Validator(json.loads(podfit("schema").stdout))
    for path in ROOT.glob("profiles/*.yaml"):
        validator.validate(data(path.read_text()))
        assert path.read_text().startswith("# yaml-language-server: $schema=")
    assert not validator.is_valid({"bundles": {"cloudcasa": {"values": {"clusterID": "a"}}}})
