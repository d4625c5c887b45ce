"""generate --out against a kustomize overlay, a Helm release or a Kapitan target per cluster."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import Contender, Result, race
from podfit.yamlio.write import dump
from support.examples import example, generated
from support.tools import BIN, TOOLS, corpus_file, tool

_IMAGE = "cloudcasaAgent.azurecr.io/catalogicsoftware/amds-kagent"
_MIRRORED = f"registry.corp.example/all/{_IMAGE.lower()}"


def _write(path: Path, content: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else dump(content))


def _clusters(count: int) -> list[tuple[str, str]]:
    """Each cluster has an ID and a proxy of its own, so no two share their settings."""
    return [(f"c{n}", f"http://proxy-{n}.corp.example:3128") for n in range(count)]


def _contender(name: str, command: list, out: Path, pattern: str, count: int, once: bool = False):
    def did_the_work(_: Path) -> bool:
        return all(
            all(
                text in (out / pattern.format(cluster)).read_text()
                for text in (proxy, f"id-{cluster}", _MIRRORED)
            )
            for cluster, proxy in _clusters(count)
        )

    def empty() -> None:
        # Deleting thousands of files just before a run would slow the file system during it.
        if out.exists():
            out.rename(tempfile.mkdtemp(dir=out.parent))
        out.mkdir()

    return Contender(name, command, did_the_work, empty, once)


def _podfit(folder: Path, count: int, name: str, own_range: bool = False) -> Contender:
    profiles, out = folder / f"profiles-{count}", folder / "out"
    base = corpus_file("../profiles/corporate.yaml").read_text()
    _write(profiles / "_base.yaml", base + "\nadmission: {mode: none}\n")
    for number, (cluster, proxy) in enumerate(_clusters(count)):
        bundles = {"cloudcasa": {"values": {"clusterId": f"id-{cluster}"}}}
        profile = {"extends": "_base.yaml", "proxy": {"http": proxy, "https": proxy}}
        if own_range:
            profile["cluster"] = {"podCIDRs": [f"10.{number // 256}.{number % 256}.0/24"]}
        _write(profiles / f"{cluster}.yaml", {**profile, "bundles": bundles})
    command = [BIN / "podfit", "generate", profiles, "--out", out, "--jobs", 2]
    return _contender(name, command, out, "{}/agent/cloudcasa.yaml", count)


def _two_at_a_time(folder: Path, name: str, program: str, arguments: str, count: int, once: bool):
    """In `arguments`, $1 is the cluster."""
    _write(folder / "clusters", "".join(f"{cluster}\n" for cluster, _ in _clusters(count)))
    script = f'exec "$0" {arguments} > out/$1.yaml'
    command = ["xargs", "-a", "clusters", "-n1", "-P2", "sh", "-c", script, tool(program)]
    return _contender(name, command, folder / "out", "{}.yaml", count, once)


def _merge_patch(cluster: str, proxy: str) -> dict:
    """Sets variables by name, as podfit does. For it, kustomize loads its OpenAPI schema."""
    env = [
        {"name": "AMDS_CLUSTER_ID", "value": f"id-{cluster}"},
        {"name": "HTTPS_PROXY", "value": proxy},
    ]
    pod = {"containers": [{"name": "kubeagentmanager", "env": env}]}
    head = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "any"}}
    return {**head, "spec": {"template": {"spec": pod}}}


def _json_patch(cluster: str, proxy: str) -> list:
    """Sets variables by position, which is the least that kustomize can be asked to do."""
    env = "/spec/template/spec/containers/0/env"
    return [
        {"op": "replace", "path": f"{env}/1/value", "value": f"id-{cluster}"},
        {"op": "add", "path": f"{env}/-", "value": {"name": "HTTPS_PROXY", "value": proxy}},
    ]


def _kustomize(folder: Path, count: int) -> Iterator[Contender]:
    _write(folder / "base" / "agent.yaml", generated(example("cloudcasa")).text)
    _write(folder / "base" / "kustomization.yaml", {"resources": ["agent.yaml"]})
    for style, patch in (("merge", _merge_patch), ("JSON", _json_patch)):
        for cluster, proxy in _clusters(count):
            overlay = {
                "resources": ["../../base"],
                "patches": [
                    {"target": {"kind": "Deployment"}, "patch": dump(patch(cluster, proxy))}
                ],
                "images": [{"name": _IMAGE, "newName": _MIRRORED}],
            }
            _write(folder / style / cluster / "kustomization.yaml", overlay)
        name = f"kustomize, {style} patch"
        yield _two_at_a_time(
            folder, name, "kustomize", f"build {style}/$1", count, style == "merge"
        )


def _template(prefix: str) -> str:
    """The finished manifest, with the two values that differ between clusters left open."""
    settings = "{proxy: {http: 'http://PROXY'}, registry: {mirrors: {'*': registry.corp.example/all}}, admission: {mode: none}}"  # noqa: E501
    text = generated(example("cloudcasa", settings, values__clusterId="CLUSTER-ID")).text
    text = text.replace("http://PROXY", f"{{{{ {prefix}.proxy }}}}")
    return text.replace("CLUSTER-ID", f"{{{{ {prefix}.id }}}}")


def _helm(folder: Path, count: int) -> Contender:
    _write(folder / "chart" / "Chart.yaml", {"apiVersion": "v2", "name": "a", "version": "1.0.0"})
    _write(folder / "chart" / "templates" / "agent.yaml", _template(".Values"))
    for cluster, proxy in _clusters(count):
        _write(folder / "values" / f"{cluster}.yaml", {"id": f"id-{cluster}", "proxy": proxy})
    return _two_at_a_time(
        folder, "helm template", "helm3", "template chart -f values/$1.yaml", count, True
    )


def _kapitan(folder: Path, count: int) -> list[Contender]:
    program = TOOLS / "kapitan" / "bin" / "kapitan"
    if not program.exists():
        print(f"Kapitan is left out: there is no {program}")
        return []
    _write(folder / "templates" / "agent.yaml", _template("inventory.parameters"))
    step = {"input_type": "jinja2", "input_paths": ["templates/agent.yaml"], "output_path": "."}
    _write(
        folder / "inventory" / "classes" / "agent.yml",
        {"parameters": {"kapitan": {"compile": [step]}}},
    )
    for cluster, proxy in _clusters(count):
        parameters = {
            "id": f"id-{cluster}",
            "proxy": proxy,
            "kapitan": {"vars": {"target": cluster}},
        }
        target = {"classes": ["agent"], "parameters": parameters}
        _write(folder / "inventory" / "targets" / f"{cluster}.yml", target)
    command = [program, "compile", "--parallelism", 2]
    return [_contender("Kapitan", command, folder / "compiled", "{}/agent.yaml", count, once=True)]


def fleet(folder: Path) -> list[Result]:
    peers = [*_kustomize(folder, 1000), _helm(folder, 1000), *_kapitan(folder, 1000)]
    return race(folder, 5, _podfit(folder, 1000, "podfit"), *peers)


def fleet_in_full(folder: Path) -> list[Result]:
    """A range goes into NO_PROXY, so no stencil suits and podfit renders every profile."""
    _, json_patch = _kustomize(folder, 1000)
    return race(folder, 5, _podfit(folder, 1000, "podfit", own_range=True), json_patch)


def fleet_scaling(folder: Path) -> list[Result]:
    return race(folder, 3, *(_podfit(folder, n, f"podfit, {n:,} profiles") for n in (10_000, 1000)))
