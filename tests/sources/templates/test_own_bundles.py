import json

import pytest
from hypothesis import given

import podfit as api
from podfit.yamlio.write import dump
from support.cluster import make_certificate
from support.examples import example, generated, rendered
from support.manifests import (
    MIRROR,
    PROXY,
    data,
    env_of,
    named,
    objects,
    stream,
    template_of,
    workload,
)
from support.tools import podfit
from support.values import texts

MANIFEST = "description: d\nnamespace: ns\nroles: {agent: {version: 1.10}}\n"
HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\n"


@pytest.fixture
def bundle(write):
    def make(template, manifest=""):
        write("mine/bundle.yaml", MANIFEST + manifest)
        write("mine/agent/main.yaml.j2", template)
        return write("profile.yaml", "bundles: {mine: {path: mine}}")

    return make


def test_init_writes_profiles_and_a_bundle_that_work(tmp_path):
    podfit("init", "my fleet", cwd=tmp_path)
    podfit("init", "my fleet", "--bundle", "acme", cwd=tmp_path)
    profiles = tmp_path / "my fleet" / "profiles"
    assert "3 profile(s)" in podfit("validate", "--strict", "--render", profiles.parent).stderr
    for role, name in (("agent", "acme-agent"), ("control-plane", "acme-server")):
        items = objects(podfit("generate", profiles / "acme.yaml", "--role", role).stdout)
        assert named(items, "Deployment")["metadata"]["name"] == name
    assert all("$schema=../podfit.schema.json" in path.read_text() for path in profiles.iterdir())
    assert "already exists" in podfit("init", "my fleet", cwd=tmp_path, code=2).stderr


def test_bundles_describes_what_must_exist():
    assert len(podfit("bundles").stdout.splitlines()) == 5
    assert "keys [managed-cluster-name, admin-kubeconfig]" in podfit("bundles", "verrazzano").stdout
    assert "clusterId (string or object, required)" in podfit("bundles", "cloudcasa").stdout
    assert "did you mean 'porter'" in podfit("bundles", "portr", code=2).stderr


@pytest.fixture(scope="module")
def echo_bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("echo")
    (folder / "agent").mkdir()
    (folder / "bundle.yaml").write_text(MANIFEST)
    (folder / "values.schema.json").write_text('{"properties": {"text": {"type": "string"}}}')
    body = 'data:\n  plain: {{ values.text }}\n  quoted: "<{{ values.text }}>"\n  block: |-\n    {{ values.text }}\n  k{{ values.text }}: key\n'
    (folder / "agent" / "main.yaml.j2").write_text(HEAD + body)
    return str(folder)


@given(text=texts)
def test_any_string_survives_a_profile_a_template_and_the_output(echo_bundle, text):
    source = {
        "annotations": {"a": text},
        "bundles": {"mine": {"path": echo_bundle, "values": {"text": text}}},
    }
    [obj] = rendered(source)
    assert obj["data"] == {"plain": text, "quoted": f"<{text}>", "block": text, f"k{text}": "key"}
    assert obj["metadata"]["annotations"] == {"a": text}


@pytest.mark.parametrize("text", ["0755", "1.10", "on", "1e3"])
def test_a_string_value_stays_as_typed(write, text):
    profile = api.load_profile(
        write("p.yaml", f"bundles: {{cloudcasa: {{values: {{clusterId: {text}}}}}}}")
    )
    manager = named(objects(api.generate(profile).text), "Deployment")
    assert env_of(template_of(manager)["spec"]["containers"][0])["AMDS_CLUSTER_ID"] == text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("data: {{ values.missing }}", "missing"),
        ("data: {{ {'a': missing} }}", "'missing' is undefined"),
        ("data: {{ checksum(also=missing) }}", "'missing' is undefined"),
        ("{% if %}", "template error"),
        ("data: a: b", "invalid YAML"),
        ("data: x{{ [1] }}", "cannot be part of a text"),
        ("metadata: {name: c, labels: [a]}", "must be a mapping"),
        ("data: {{ ''.__class__.__mro__ }}", "unsafe"),
        ("data: {{ values.update(a=1) }}", "unsafe"),
        ("data: {{ 1 + 'a' }}", "'int' and 'str'"),
        ("data: {{ 'a' * 10**12 }}", "passes the limit"),
        (
            "{% set r = range(9999) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}",
            "steps",
        ),
        ("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "limit of recursion"),
        ("{% include 'absent.j2' %}", "no template 'absent.j2'"),
        ("{% include '../profile.yaml' %}", "outside its own folder"),
        ("{% include 'link.j2' %}", "outside its own folder"),
    ],
)
def test_a_template_error_names_the_templates_line(bundle, tmp_path, line, cause):
    profile = bundle("{% for _ in range(3) %}\n# filler\n{% endfor %}\n" + HEAD + line + "\n")
    (tmp_path / "mine" / "link.j2").symlink_to(profile)
    errors = podfit("generate", profile, code=2).stderr
    assert "main.yaml.j2:7:" in errors and cause in errors


def test_a_values_schema_cannot_fetch_another(bundle, write):
    write("mine/values.schema.json", f'{{"$ref": "{write("other.json", "{}").as_uri()}"}}')
    assert "only to its own parts" in podfit("generate", bundle(HEAD), code=2).stderr


def test_a_bad_bundle_file_names_its_line(bundle):
    errors = podfit(
        "generate", bundle(HEAD, "exemptions: [{match: {name: a}, reason: r, proxi: null}]"), code=2
    ).stderr
    assert "bundle.yaml:4:44: unknown key 'proxi'" in errors


def test_a_checksum_is_taken_after_the_profile(bundle, write):
    bundle(
        HEAD
        + "data: {image: a/b:1}\n---\napiVersion: v1\nkind: Service\nmetadata:\n  name: s\n  annotations:\n    sum: {{ checksum('ConfigMap/c') }}\n"
    )

    def checksum(settings):
        items = objects(
            podfit("generate", write("p.yaml", settings + "bundles: {mine: {path: mine}}")).stdout
        )
        return named(items, "Service")["metadata"]["annotations"]["sum"]

    assert checksum("") == checksum("labels: {a: b}\n") != checksum(MIRROR)


def annotated(*lines):
    head = "apiVersion: v1\nkind: Service\nmetadata:\n  name: s\n  annotations:\n"
    return head + "".join(f"    {line}\n" for line in lines)


def generated_from(profile):
    return api.generate(api.load_profile(profile))


def test_a_checksum_works_in_quotes_and_covers_a_blocks_values(bundle):
    template = "{% set block %}{{ 1 }}{% endset %}\n" + annotated(
        "plain: {{ checksum(also='1') }}",
        "quoted: '{{ checksum(also=1 | text) }}'",
        "block: {{ checksum(also=block) }}",
    )
    result = generated_from(bundle(template))
    [digest] = set(objects(result.text)[0]["metadata"]["annotations"].values())
    assert len(digest) == 64 and not result.warnings


@pytest.mark.parametrize(
    "value", ["v-{{ checksum() }}", "{{ checksum()[:8] }}", "{{ checksum() | base64 }}"]
)
def test_a_checksum_that_cannot_be_filled_in_gets_a_warning(bundle, value):
    [warning] = generated_from(bundle(annotated(f"sum: {value}"))).warnings
    assert "a checksum() has no effect" in warning.message


def test_a_message_may_be_a_captured_block(bundle):
    template = "{% set why %}port {{ 80 }} is open{% endset %}{{ warn(why) }}\n" + HEAD
    [warning] = generated_from(bundle(template)).warnings
    assert warning.message == "mine: port 80 is open"


def test_an_empty_block_is_no_data(bundle):
    template = "{% set block %}{% endset %}\n" + HEAD + "data: {{ block | data }}\n"
    assert "data" not in objects(generated_from(bundle(template)).text)[0]


def test_fit_gives_each_container_its_own_writable_folder(bundle, write):
    line = "NAME: {{ fit('Job', 'job', 'NAME').container.volumeMounts[0].subPath }}"
    bundle(annotated(line.replace("NAME", "one"), line.replace("NAME", "two")))
    profile = write("p.yaml", "security: {writable: [/tmp]}\nbundles: {mine: {path: mine}}")
    [service] = objects(generated_from(profile).text)
    assert service["metadata"]["annotations"] == {"one": "one", "two": "two"}


@pytest.mark.parametrize("expression", ["namespace", "cluster.minor"])
def test_each_needs_a_list(bundle, expression):
    entry = f"{{kind: Job, name: a, role: agent, createdBy: b, each: {expression}}}"
    with pytest.raises(api.PodfitError, match=r"bundle.yaml:4:\d+: each needs a list"):
        generated_from(bundle(HEAD, f"runtimeWorkloads: [{entry}]"))


def test_bundles_follows_references_in_a_values_schema(bundle, write, tmp_path):
    bundle(HEAD)
    route = {"port": {"type": "integer", "default": 80}, "next": {"$ref": "#/$defs/route"}}
    schema = {
        "$defs": {"route": {"type": "object", "properties": route}},
        "properties": {"route": {"$ref": "#/$defs/route"}, "extra": True},
    }
    write("mine/values.schema.json", json.dumps(schema))
    description = podfit("bundles", tmp_path / "mine").stdout
    for row in ("route.port (integer, default 80)", "route.next (object)", "extra (any)"):
        assert row in description


def test_a_values_error_speaks_yaml_and_spares_keys_that_fit_a_pattern(bundle, write):
    bundle(HEAD)
    schema = {
        "properties": {"agreed": {"const": True}, "tls": {"enum": [False, "auto"]}},
        "patternProperties": {"^x-": {}},
        "additionalProperties": False,
    }
    write("mine/values.schema.json", json.dumps(schema))
    values = "{x-own: 1, other: 1, agreed: false, tls: 1}"
    with pytest.raises(api.PodfitError) as failure:
        generated_from(write("p.yaml", f"bundles: {{mine: {{path: mine, values: {values}}}}}"))
    assert [problem.message for problem in failure.value.problems] == [
        "unknown key 'other' in bundles.mine.values",
        "bundles.mine.values.agreed must be true, not 'false'",
        "bundles.mine.values.tls must be one of false, auto, not '1'",
    ]


def test_plain_manifests_keep_their_comments_and_warn_of_hooks(write):
    hook = workload(kind="Job", name="hook")
    hook["metadata"]["annotations"] = {"helm.sh/hook": "pre-delete"}
    write(
        "vendor/all.yaml",
        stream(
            "# the vendor's note\n" + dump(workload()),
            hook,
            "{apiVersion: v1, kind: Namespace, metadata: {name: v}}\n",
        ),
    )
    done = podfit(
        "generate", write("p.yaml", PROXY + "bundles: {vendor: {manifests: vendor, namespace: v}}")
    )
    items = objects(done.stdout)
    assert [(obj["kind"], obj["metadata"].get("namespace")) for obj in items] == [
        ("Namespace", None),
        ("Deployment", "v"),
        ("Job", "v"),
    ]
    assert "# the vendor's note" in done.stdout and done.stdout.count("name: HTTP_PROXY") == 2
    assert "warning[helm-hook]: Job v/hook" in done.stderr


def test_the_ca_file_reaches_each_namespace_that_mounts_it(tmp_path):
    cert, key = make_certificate(tmp_path)
    settings = {
        "trust": {"configMap": "ca", "mode": "append", "file": str(cert)},
        "admission": {"namespaces": ["apps"]},
    }
    maps = [obj for obj in rendered(example("porter", settings)) if obj["metadata"]["name"] == "ca"]
    assert sorted(obj["metadata"]["namespace"] for obj in maps) == [
        "apps",
        "porter-operator-system",
        "team-a",
    ]
    assert maps[0]["data"] == {"ca.crt": cert.read_text()}
    with pytest.raises(api.PodfitError, match="private key"):
        generated(example("porter", {"trust": {**settings["trust"], "file": str(key)}}))


def test_a_misspelt_match_gets_the_nearest_name():
    source = example(
        "cloudcasa",
        data("{admission: {mode: none}, overrides: [{match: {name: kubagent}, skip: true}]}"),
    )
    [warning] = generated(source).warnings
    assert warning.code == "unmatched" and "did you mean 'kubeagent'?" in warning.hint


def test_an_imported_block_keeps_its_own_values_in_every_template(bundle, write):
    write("mine/_shared.j2", "{% set block %}{{ 'shared' }}{% endset %}")
    body = "{% import '_shared.j2' as s %}\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ 'NAME' }}\ndata:\n  a: {{ s.block }}\n"
    write("mine/agent/other.yaml.j2", body.replace("NAME", "other"))
    items = objects(podfit("generate", bundle(body.replace("NAME", "main"))).stdout)
    assert [obj["data"] for obj in items] == [{"a": "shared"}] * 2
