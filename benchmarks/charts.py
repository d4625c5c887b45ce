"""`generate --out` for clusters that share three Helm charts, beside Helm alone and helmfile.

The charts are made from the corpus: each object of a project's stream becomes a template. They
have far less logic than the projects' own charts, which is to Helm's advantage. Each cluster has
its own proxy, and one of two Kubernetes versions. Every round starts with no cache and no tree.
"""

import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

import yaml

import peers
from measure import Contender, Result, empty, race, write
from podfit.yamlio.write import dump
from support.tools import BIN, corpus_file, tool

# The first is 1 MB, nearly all of it CRDs.
_CHARTS = ("cert-manager", "ingress-nginx", "csi-driver-smb")
_KUBE_VERSIONS = ("1.33.0", "1.34.0")
# This line goes into each Deployment, so that the output shows what Helm was told.
_VERSION_COMMENT = "# Kubernetes {{ .Capabilities.KubeVersion.Version }}, {{ .Values.stage }}\n"


class Cluster(NamedTuple):
    name: str
    proxy: str
    kube_version: str


def charts(folder: Path, count: int = 100) -> list[Result]:
    clusters = []
    for number in range(count):
        proxy = f"http://proxy-{number}.corp.example:3128"
        clusters.append(Cluster(f"c{number}", proxy, _KUBE_VERSIONS[number % 2]))
    for chart in _CHARTS:
        _write_chart(folder / "charts" / chart, corpus_file(f"{chart}.yaml").read_text())
    write(folder / "values.yaml", dump({"stage": "production"}))
    _write_profiles(folder / "profiles", clusters)
    return race(folder, 3, _podfit(folder, clusters), *_peers(folder, clusters))


def _write_chart(chart: Path, stream: str) -> None:
    write(chart / "Chart.yaml", dump({"apiVersion": "v2", "name": chart.name, "version": "1.0.0"}))
    for index, document in enumerate(re.split(r"(?m)^---\n", stream)):
        if "\nkind: Deployment\n" in document:
            document = _VERSION_COMMENT + document
        write(chart / "templates" / f"{index}.yaml", document)


def _write_profiles(profiles: Path, clusters: list[Cluster]) -> None:
    write(profiles / "_site.yaml", corpus_file("../profiles/corporate.yaml").read_text())
    bundles = {}
    for chart in _CHARTS:
        bundles[chart] = {
            "chart": f"../charts/{chart}",
            "namespace": chart,
            "valuesFiles": ["../values.yaml"],
        }
    write(profiles / "_base.yaml", dump({"extends": "_site.yaml", "bundles": bundles}))
    for cluster in clusters:
        profile = {
            "extends": "_base.yaml",
            "cluster": {"version": cluster.kube_version},
            "proxy": {"http": cluster.proxy, "https": cluster.proxy},
        }
        write(profiles / f"{cluster.name}.yaml", dump(profile))


def _podfit(folder: Path, clusters: list[Cluster]) -> Contender:
    out = folder / "podfit-out"
    # The cache lies inside the folder that each round empties.
    variables = ["env", f"PODFIT_HELM={tool('helm3')}", f"PODFIT_CACHE={out / 'cache'}"]
    return Contender(
        "podfit",
        [*variables, BIN / "podfit", "generate", "profiles", "--out", out / "tree"],
        did_the_work=lambda _: _is_complete(out / "tree", clusters, with_profile=True),
        prepare=partial(empty, out),
    )


def _peers(folder: Path, clusters: list[Cluster]) -> list[Contender]:
    values = folder / "values.yaml"
    releases = [peers.Release(chart, folder / "charts" / chart, values) for chart in _CHARTS]
    fleet = []
    for name, _, kube_version in clusters:
        profile = folder / "profiles" / f"{name}.yaml"
        fleet.append(peers.Cluster(name, kube_version, releases, profile=profile))
    return [
        peers.helm(folder, fleet, lambda out: _is_complete(out, clusters, with_profile=False)),
        peers.helmfile(folder, fleet, lambda out: _is_complete(out, clusters, with_profile=True)),
    ]


def _is_complete(out: Path, clusters: list[Cluster], with_profile: bool) -> bool:
    """Checks every cluster's own version and proxy, and the last one's kinds against the corpus."""
    for cluster in clusters:
        output = "\n---\n".join(file.read_text() for file in (out / cluster.name).rglob("*.yaml"))
        if f"# Kubernetes v{cluster.kube_version}, production\n" not in output:
            return False
        if with_profile and f"value: {cluster.proxy}\n" not in output:
            return False
    streams = [corpus_file(f"{chart}.yaml").read_text() for chart in _CHARTS]
    return _kinds(output) == _kinds("\n---\n".join(streams))


def _kinds(stream: str) -> list[str]:
    return sorted(obj["kind"] for obj in yaml.load_all(stream, yaml.CSafeLoader) if obj)
