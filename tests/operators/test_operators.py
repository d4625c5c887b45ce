"""Custom resources: podfit's operator files, upstream samples, drafted entries and RBAC."""

import csv
import json
import re
import sys
from functools import cache, partial
from pathlib import Path

import pytest

from podfit import load_profile, post_render
from podfit.kube.pods import COMMON_POD_FIELDS
from podfit.operators.drafts import draft_entry, drafts_text
from podfit.operators.entries import OPERATORS_FOLDER, as_list
from podfit.profile.catalog import PLAIN_SETTINGS
from podfit.yamlio.tree import get, put
from support.cluster import wait_for
from support.manifests import MIRROR, PROXY, PROXY_URL, data, objects, profile_of, stream, workload
from support.tools import ROOT, corpus_file, corpus_streams, outside_data, podfit, run

OPERATOR_FILES = sorted(Path(OPERATORS_FOLDER).iterdir())
EVERY_SETTING = f"""
cluster: {{serviceCIDRs: [10.96.0.0/12]}}
proxy: {{http: "{PROXY_URL}", https: "{PROXY_URL}"}}
registry: {{mirrors: {{"*": mirror.example/all}}, pullSecrets: [corp-pull], pullPolicy: Always}}
trust: {{configMap: corp-ca, mode: append}}
security:
  preset: restricted
  pod: {{runAsUser: 10001, fsGroup: 10001}}
  container: {{readOnlyRootFilesystem: true}}
resources: {{requests: {{cpu: 50m, memory: 64Mi}}, limits: {{memory: 8Gi}}}}
env: {{TZ: UTC, TOKEN: {{secretKeyRef: {{name: corp, key: token}}}}}}
labels: {{team: platform}}
annotations: {{corp.example/owner: platform}}
hostAliases: [{{ip: 192.0.2.1, hostnames: [git.corp.example]}}]
dnsConfig: {{searches: [corp.example], nameservers: [192.0.2.53], options: [{{name: edns0}}]}}
scheduling:
  nodeSelector: {{pool: infra}}
  tolerations: [{{key: dedicated, operator: Exists}}]
  priorityClassName: high
  runtimeClassName: gvisor
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: zone
      whenUnsatisfiable: ScheduleAnyway
      labelSelector: {{matchLabels: {{team: platform}}}}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{{matchExpressions: [{{key: pool, operator: Exists}}]}}]
"""


@cache
def corporate():
    return load_profile(corpus_file("../profiles/corporate.yaml"))


def sample_files():
    return sorted(outside_data("operators").glob("*/sample.yaml"))


def labelled_places():
    with open(outside_data("operators") / "places.tsv", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.mark.parametrize("setting", PLAIN_SETTINGS, ids=lambda setting: setting.name)
def test_operators_are_tried_with_each_plain_setting(setting):
    assert get(data(EVERY_SETTING), *setting.keys), f"add {setting.name} to EVERY_SETTING"
    field = setting.plain.path[0]
    assert field in COMMON_POD_FIELDS, f"move {field} to COMMON_POD_FIELDS in kube/pods.py"


@pytest.mark.parametrize("file", OPERATOR_FILES, ids=lambda file: file.name)
def test_an_operator_file_is_fit_for_a_profile(file):
    entries = data(file.read_text())
    profile = profile_of({"customResources": entries})
    assert profile.tree.plain("customResources")
    for entry in entries:
        # podfit finds the file by this text, without parsing it.
        assert f"group: {entry['group']}\n" in file.read_text()


def shipped_entries():
    return [entry for file in OPERATOR_FILES for entry in data(file.read_text())]


def test_operator_files_are_read_only_for_a_custom_resource(write):
    script = """
import sys, podfit
opened = []
sys.addaudithook(lambda event, args: event == "open" and opened.append(str(args[0])))
podfit.post_render(podfit.load_profile(sys.argv[1]), sys.stdin.read())
print(any(name.startswith(sys.argv[2]) for name in opened))
"""

    def reads_them(text):
        command = (sys.executable, "-c", script, write("p.yaml", PROXY), OPERATORS_FOLDER)
        return run(*command, stdin=text).stdout.strip() == "True"

    assert not reads_them(stream(workload()))
    assert reads_them("{apiVersion: example.com/v1, kind: Cache, metadata: {name: a}}")


def test_python_names_only_the_operator_whose_objects_podfit_writes():
    groups = {entry["group"] for entry in shipped_entries() if entry.get("pods") != []}
    naming = []
    for file in (ROOT / "generator").rglob("*.py"):
        # A group that starts an annotation's key, or is a part of a longer name, is no such case.
        names = set(re.findall(r"[\w.-]+(?![\w.-]|/(?!v\d))", file.read_text()))
        naming += [(file.name, group) for group in groups & names]
    # podfit writes Flux's HelmReleases and Argo CD's Applications itself.
    assert {group for _, group in naming} == {"helm.toolkit.fluxcd.io", "argoproj.io"}, naming


def test_the_manual_lists_every_known_kind():
    manual = (ROOT / "docs" / "operators.md").read_text()
    words = set(re.findall(r"[\w*.-]+", manual))
    for entry in shipped_entries():
        if entry.get("pods") != []:
            assert {entry["group"], *as_list(entry["kind"])} - words == set()


def test_each_sample_gets_the_proxy_and_the_pull_secret_or_is_named():
    marks = {"env": PROXY_URL, "imagePullSecrets": "corp-pull"}
    with_a_place = set()
    for place in labelled_places():
        for setting in marks:
            if place["setting"] in (setting, "podTemplate"):
                with_a_place.add((place["name"], setting))

    landed, silent = set(), []
    for file in sample_files():
        result = post_render(corporate(), file.read_text(), "default")
        kinds = tuple(f"{obj['kind']} " for obj in objects(result.text))
        is_named = any(notice.message.startswith(kinds) for notice in result.notices)
        for setting, mark in marks.items():
            if mark in result.text:
                landed.add((file.parent.name, setting))
            elif not is_named:
                silent.append((file.parent.name, setting))
    assert silent == []
    assert len(landed & with_a_place) >= 0.9 * len(with_a_place), with_a_place - landed


def test_a_second_run_changes_no_sample():
    for profile in (corporate(), profile_of(EVERY_SETTING)):
        for file in sample_files():
            once = post_render(profile, file.read_text(), "default").text
            assert post_render(profile, once, "default").text == once, file


def lean_crd(crd, outputs):
    """The CRD with only what can bear on these objects. The rest is slow to compile."""
    name = outputs[0]["apiVersion"].rpartition("/")[2]
    [version] = [version for version in crd["spec"]["versions"] if version["name"] == name]
    schema = lean_schema(version["schema"]["openAPIV3Schema"], outputs, set())
    version = {"name": name, "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    return put(crd, ("spec", "versions"), [version])


def lean_schema(schema, values, named):
    """Drops each field that no value has, that has no default, and that no rule above it names."""
    children = ("description", "properties", "items", "additionalProperties")
    lean = {key: part for key, part in schema.items() if key not in children}
    named = named | set(re.findall(r"[\w-]+", json.dumps(lean).replace("__", " ")))
    mappings = [value for value in values if type(value) is dict]
    for field, child in schema.get("properties", {}).items():
        present = [mapping[field] for mapping in mappings if field in mapping]
        properties = lean.setdefault("properties", {})
        if present or field in named or "default" in child:
            properties[field] = lean_schema(child, present, named)
    members = []
    for value in values:
        if type(value) in (dict, list):
            members += value.values() if type(value) is dict else value
    for key in ("items", "additionalProperties"):
        if key in schema:
            is_schema = type(schema[key]) is dict
            lean[key] = lean_schema(schema[key], members, named) if is_schema else schema[key]
    return lean


def outputs_of(file, kind):
    outputs = []
    for profile in (corporate(), profile_of(EVERY_SETTING)):
        # The CRD is kept out of the input, where it would hold back a wrong entry's writes.
        text = post_render(profile, file.read_text(), "default").text
        [obj] = [obj for obj in objects(text) if obj["kind"] == kind]
        outputs.append(put(obj, ("metadata", "namespace"), "default"))
    return outputs


def test_the_api_server_accepts_every_output_under_its_crd(cluster):
    outputs_by_path = {}
    for file in sample_files():
        if not file.with_name("crd.yaml").exists():
            continue
        [crd] = objects(file.with_name("crd.yaml").read_text())
        spec = crd["spec"]
        outputs = outputs_of(file, spec["names"]["kind"])
        crds_path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
        status, answer = cluster.request("POST", crds_path, lean_crd(crd, outputs))
        assert status == 201, answer
        scope = "namespaces/default/" if spec["scope"] == "Namespaced" else ""
        path = f"/apis/{outputs[0]['apiVersion']}/{scope}{spec['names']['plural']}"
        outputs_by_path[path] = outputs

    refusals = []
    for path, outputs in outputs_by_path.items():
        wait_for(partial(cluster.answers, path), path)
        strict = f"{path}?dryRun=All&fieldValidation=Strict"
        for obj in outputs:
            status, answer = cluster.request("POST", strict, obj)
            if status != 201:
                refusals.append(f"{path}: {str(answer)[:600]}")
    assert not refusals, "\n".join(refusals)


INERT_KINDS = set(
    "AppProject Certificate ClusterIssuer Gateway HTTPRoute PodMonitor "
    "PrometheusRule ServiceMonitor VirtualService DestinationRule BackupStorageLocation".split()
)


def test_inert_kinds_in_the_corpus_get_no_note():
    met = set()
    for file in corpus_streams():
        text = file.read_text()
        kinds = INERT_KINDS.intersection(re.findall(r"^kind: (\w+)", text, re.MULTILINE))
        if kinds:
            met |= kinds
            for note in post_render(corporate(), text, "default").notes:
                assert note.message.split()[0] not in kinds, note
    assert {"PrometheusRule", "ServiceMonitor"} <= met


def test_ingress_nginx_gets_no_note_for_a_proxy():
    text = corpus_file("ingress-nginx.yaml").read_text()
    assert post_render(profile_of(PROXY), text, "default").notes == []


def paths_in(pod):
    """Each path from the object that a drafted pod names."""
    base = pod.get("each", "")
    paths = []
    for place in [*pod.get("podFields", {}).values(), *pod.get("containerFields", {}).values()]:
        paths += _whole_paths(place, base)
    if "template" in pod:
        paths += _whole_paths(pod["template"], base)
    for container in pod.get("containers", ()):
        [holder] = _whole_paths(container["each"], base)
        for place in container["fields"].values():
            paths += _whole_paths(place, holder)
    return paths


def _whole_paths(place, base):
    if type(place) is dict:
        place = place.get("path") or place["repository"].rpartition(".")[0]
    return [base + place if place.startswith(".") else place]


@pytest.mark.slow
def test_drafts_are_valid_and_find_most_labelled_places():
    drafted = {}
    for file in outside_data("operators").glob("*/crd.yaml"):
        text = drafts_text([draft_entry(crd) for crd in objects(file.read_text())])
        sample = file.with_name("sample.yaml").read_text()
        profile = profile_of(EVERY_SETTING + text)
        once = post_render(profile, sample, "default").text
        assert post_render(profile, once, "default").text == once, file
        [entry] = data(text)["customResources"]
        drafted[file.parent.name] = {
            path for pod in entry.get("pods", ()) for path in paths_in(pod)
        }

    places = [place for place in labelled_places() if place["name"] in drafted]
    missed = []
    for place in places:
        # A list of containers stands for the fields of its items.
        path = place["path"]
        if drafted[place["name"]].isdisjoint({path, path.rpartition("[].")[0]}):
            missed.append(f"{place['name']} {path}")
    assert len(missed) < 0.1 * len(places), missed


def test_schema_from_crd_prints_an_entry_that_works(write):
    strings = {"type": "array", "items": {"type": "string"}}
    image = {"type": "object", "properties": {"repository": {}, "tag": {}}}
    shard = {"properties": {"env": {"type": "array"}, "tolerations": {"type": "array"}}}
    fields = {"image": image, "pullSecrets": strings, "shards": {"type": "array", "items": shard}}
    schema = {"properties": {"spec": {"properties": fields}}}
    crd = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "spec": {
            "group": "example.com",
            "names": {"kind": "Cache"},
            "versions": [{"name": "v1", "schema": {"openAPIV3Schema": schema}}],
        },
    }
    draft = podfit("schema", "--from-crd", "-", stdin=json.dumps(crd)).stdout
    assert draft.startswith("# A draft")
    cache_object = """{apiVersion: example.com/v1, kind: Cache, metadata: {name: a},
        spec: {image: {repository: cache, tag: v1}, shards: [{}]}}"""
    [fitted] = objects(post_render(profile_of(EVERY_SETTING + draft), cache_object).text)
    assert fitted["spec"]["image"]["repository"].startswith("mirror.example/all/")
    assert fitted["spec"]["pullSecrets"] == ["corp-pull"]
    assert fitted["spec"]["shards"][0].keys() == {"env", "tolerations"}

    no_crd = podfit("schema", "--from-crd", write("a.yaml", workload()), code=2)
    assert "holds no CustomResourceDefinition" in no_crd.stderr
    del crd["spec"]["versions"]
    assert "lacks" in podfit("schema", "--from-crd", write("a.yaml", crd), code=2).stderr


def rbac(kind, name="r", **fields):
    metadata = {"name": name, **fields.pop("metadata", {})}
    return {
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": kind,
        "metadata": metadata,
        **fields,
    }


def role(rule, kind="Role", **more):
    return rbac(kind, rules=[data(rule)], **more)


def bind(name="r", kind="Role", subject="{kind: ServiceAccount, name: default}"):
    return rbac("RoleBinding", roleRef={"kind": kind, "name": name}, subjects=[data(subject)])


def bind_edit(subject):
    return [bind("edit", "ClusterRole", subject)]


CREATE_PODS = "{apiGroups: [''], resources: [pods], verbs: [create]}"
AGGREGATING = rbac(
    "ClusterRole", aggregationRule=data("clusterRoleSelectors: [matchLabels: {a: b}]")
)
CREATORS = {
    "pods": [role(CREATE_PODS), bind()],
    "jobs": [role("{apiGroups: [batch], resources: [jobs], verbs: ['*']}"), bind()],
    "everything": [role("{apiGroups: ['*'], resources: ['*'], verbs: ['*']}"), bind()],
    "a cluster role": [role(CREATE_PODS, "ClusterRole"), bind(kind="ClusterRole")],
    "an aggregated role": [
        AGGREGATING,
        role(CREATE_PODS, "ClusterRole", name="part", metadata={"labels": {"a": "b"}}),
        bind(kind="ClusterRole"),
    ],
    "cluster-admin": [bind("cluster-admin", "ClusterRole")],
    "as a user": bind_edit("{kind: User, name: 'system:serviceaccount:web:default'}"),
    "its namespace's group": bind_edit("{kind: Group, name: 'system:serviceaccounts:web'}"),
    "every account": bind_edit("{kind: Group, name: 'system:serviceaccounts'}"),
}
BYSTANDERS = {
    "reading": [role("{apiGroups: [''], resources: [pods], verbs: [get, patch]}"), bind()],
    "a subresource": [role("{apiGroups: [''], resources: [pods/exec], verbs: [create]}"), bind()],
    "another group": [role("{apiGroups: [a.example], resources: ['*'], verbs: ['*']}"), bind()],
    "named pods": [role(CREATE_PODS.replace("}", ", resourceNames: [a]}")), bind()],
    "no binding": [role(CREATE_PODS)],
    "a role elsewhere": [role(CREATE_PODS, metadata={"namespace": "db"}), bind()],
    "view": [bind("view", "ClusterRole")],
    "another account": bind_edit("{kind: ServiceAccount, name: other}"),
    "a namesake": bind_edit("{kind: ServiceAccount, name: default, namespace: db}"),
    "another namespace's group": bind_edit("{kind: Group, name: 'system:serviceaccounts:db'}"),
}


@pytest.mark.parametrize("form", [*CREATORS, *BYSTANDERS])
def test_which_rights_make_a_workload_a_creator(form):
    text = stream(workload(), *{**CREATORS, **BYSTANDERS}[form])
    result = post_render(profile_of(PROXY), text, "web")
    assert [note.code for note in result.notes] == (
        ["creates-workloads"] if form in CREATORS else []
    )
    assert result.warnings == []


def test_a_creator_needs_no_note_beside_its_own_admission():
    text = stream(workload(), *CREATORS["pods"])
    assert post_render(profile_of(PROXY), text, "web", with_admission=True).notes == []


def test_the_hint_names_where_a_creator_may_put_its_pods():
    def hints(binding, covered):
        profile = profile_of(f"{PROXY}admission: {{namespaces: {covered}}}")
        notes = post_render(profile, stream(workload(), binding), "web").notes
        return [re.search("add `(.*?)` to `admission", note.hint)[1] for note in notes]

    [binding] = bind_edit("{kind: ServiceAccount, name: default, namespace: web}")
    elsewhere = put(binding, ("metadata", "namespace"), "jobs")
    everywhere = {**binding, "kind": "ClusterRoleBinding"}
    assert hints(elsewhere, "[web]") == ["jobs"]
    assert hints(elsewhere, "[jobs]") == []
    assert hints(everywhere, "[web, 'team-*']") == ['"*"']
    assert hints(everywhere, "['*']") == []


def custom(kind, spec, name="a", api_version="example.com/v1"):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": data(spec)}


def states_of(write, profile, *items):
    files = ("-p", write("p.yaml", profile), write("in.yaml", stream(*items)))
    report = podfit("check", *files, "-n", "web", "--output", "json", code=None)
    return [row["settings"] for row in json.loads(report.stdout)["workloads"]]


def test_one_note_names_every_unknown_kind_that_shows_no_sign(write):
    monitor = custom("ServiceMonitor", "{}", api_version="monitoring.coreos.com/v1")
    items = [
        custom("Queue", "{a: b}", "a"),
        custom("Queue", "{a: b}", "b"),
        custom("{x}", "{a: b}"),
    ]
    manifests = write("in.yaml", stream(*items[:2], custom("Topic", "{a: b}"), monitor))
    plain = write("plain.yaml", PROXY)
    bundled = write("bundled.yaml", PROXY + "bundles: {app: {manifests: in.yaml, namespace: web}}")
    for command in (
        ("post-render", "-p", plain, manifests),
        ("check", "-p", plain, manifests),
        ("generate", bundled),
    ):
        [note] = re.findall(r"note\[unjudged\]: (.*?): ", podfit(*command, "--strict").stderr)
        assert note == "Queue (example.com/v1); Topic (example.com/v1)"
    assert post_render(profile_of(PROXY), stream(items[2])).notes[0].message.startswith("{x} ")


def test_an_unknown_kind_is_never_ok(write):
    worker = "{worker: {replicas: 1, spec: {containers: [{name: a, image: 'a:1'}]}}}"
    profile = "security: {preset: restricted}\ndefaults: {resources: {limits: {memory: 1Gi}}}\n"
    [states] = states_of(write, profile, custom("Grid", worker))
    assert states == {"security": "unknown", "resources": "unknown"}
    [states] = states_of(write, profile + "admission: {namespaces: [web]}", custom("Grid", worker))
    assert states == {"security": "admission", "resources": "admission"}


@pytest.mark.parametrize(
    "fields", [{"size": {"type": "integer"}}, {"tolerations": {"type": "array"}}]
)
def test_a_draft_does_not_silence_its_kind(write, fields):
    schema = {"properties": {"spec": {"properties": {"optional": {"properties": fields}}}}}
    versions = [{"name": "v1", "schema": {"openAPIV3Schema": schema}}]
    spec = {"group": "example.com", "names": {"kind": "Cache"}, "versions": versions}
    draft = drafts_text([draft_entry({"spec": spec})])
    assert data(draft)["customResources"][0].get("pods") != []
    cache_object = custom("Cache", "{a: b}")
    [note] = post_render(profile_of(PROXY + draft), stream(cache_object)).notes
    assert (note.code, "draft: true" in note.hint) == ("unknown-operator", True)
    assert states_of(write, PROXY + draft, cache_object) == [{"proxy": "unknown"}]


def test_an_exemption_that_admission_would_undo_is_not_shown(write):
    task = custom("Task", "{steps: [{name: a, image: alpine}]}", "build", "tekton.dev/v1")
    profile = PROXY + "admission: {namespaces: [web]}\noverrides: [{match: MATCH, skip: true}]"
    for match, state in ("{name: build}", "admission"), ("{kind: Task, name: build}", "exempt"):
        assert states_of(write, profile.replace("MATCH", match), task) == [{"proxy": state}]


def test_covering_its_own_namespace_is_not_enough_where_the_pods_appear_elsewhere(write):
    solver = "{acme: {solvers: [{http01: {ingress: {}}}]}}"
    issuer = custom("ClusterIssuer", solver, api_version="cert-manager.io/v1")
    for covered, state in ("web", "blocked"), ("'*'", "admission"):
        profile = f"{PROXY}admission: {{namespaces: [{covered}]}}"
        assert states_of(write, profile, issuer) == [{"proxy": state}]


def test_diff_knows_that_dask_replaces_no_pod(write):
    def job(image):
        spec = {"job": {"spec": {"containers": [{"name": "a", "image": image}]}}}
        return write(f"{image}.yaml", custom("DaskJob", spec, api_version="kubernetes.dask.org/v1"))

    assert "needs-restart" in podfit("diff", job("old"), job("new"), code=1).stdout


def test_the_mirror_is_not_ok_where_the_images_are_in_another_object(write):
    spec = "{source: {path: apps}, destination: {namespace: shop}}"
    application = custom("Application", spec, api_version="argoproj.io/v1alpha1")
    profile = MIRROR + "admission: {namespaces: [web]}"
    assert states_of(write, profile, application) == [{"registry": "unknown"}]
