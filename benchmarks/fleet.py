"""`generate --out` for a fleet of clusters, beside one kustomize overlay for each cluster.

Each cluster has its own ID, proxy and pod range, and admission is on.
"""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import jsonpatch
import yaml

import podfit
from measure import Contender, Result, empty, race, write
from podfit.yamlio.write import dump
from support.tools import BIN, corpus_file, tool

_PROCESSES = 2


class Cluster(NamedTuple):
    """The values that differ between clusters."""

    name: str
    id: str
    proxy: str
    pod_range: str


def fleet(folder: Path, count: int) -> list[Result]:
    clusters = _clusters(count)
    profiles = _write_profiles(folder, clusters)
    _write_overlays(folder, profiles, clusters)
    return race(
        folder, 3, _podfit("podfit", profiles, clusters), _kustomize(folder, profiles, clusters)
    )


def fleet_scaling(folder: Path, count: int) -> list[Result]:
    contenders = []
    for size in (10 * count, count):
        clusters = _clusters(size)
        profiles = _write_profiles(folder / str(size), clusters)
        contenders.append(_podfit(f"podfit, {size:,} profiles", profiles, clusters))
    return race(folder, 3, *contenders)


def _clusters(count: int) -> list[Cluster]:
    return [_cluster(number) for number in range(1, count + 1)]


def _cluster(number: int) -> Cluster:
    proxy = f"http://proxy-{number}.corp.example:3128"
    pod_range = f"10.{number // 256}.{number % 256}.0/24"
    return Cluster(f"c{number}", f"id-{number}", proxy, pod_range)


def _write_profiles(folder: Path, clusters: list[Cluster]) -> Path:
    profiles = folder / "profiles"
    write(profiles / "_base.yaml", corpus_file("../profiles/corporate.yaml").read_text())
    for cluster in clusters:
        write(profiles / f"{cluster.name}.yaml", _profile(cluster))
    return profiles


def _profile(cluster: Cluster) -> str:
    profile = {
        "extends": "_base.yaml",
        "cluster": {"podCIDRs": [cluster.pod_range]},
        "proxy": {"http": cluster.proxy, "https": cluster.proxy},
        "bundles": {"cloudcasa": {"values": {"clusterId": cluster.id}}},
    }
    return dump(profile)


def _write_overlays(folder: Path, profiles: Path, clusters: list[Cluster]) -> None:
    """The base is podfit's finished output for one more cluster, with its admission policies.

    An overlay is then the least that kustomize can be asked to do: a JSON patch of the values
    that differ. A strategic merge patch would make it load its OpenAPI schema for each cluster.
    """
    # podfit skips a file that starts with `_` when it reads the folder.
    write(profiles / "_sample.yaml", _profile(_cluster(0)))
    base_text = _generated(profiles / "_sample.yaml")
    write(folder / "base" / "objects.yaml", base_text)
    write(folder / "base" / "kustomization.yaml", dump({"resources": ["objects.yaml"]}))
    base = _objects(base_text)
    for cluster in clusters:
        wanted = _objects(_generated(profiles / f"{cluster.name}.yaml"))
        patches = []
        for (kind, name), obj in base.items():
            operations = jsonpatch.make_patch(obj, wanted[kind, name]).patch
            if operations:
                patches.append({"target": {"kind": kind, "name": name}, "patch": dump(operations)})
        overlay = {"resources": ["../../base"], "patches": patches}
        write(folder / "overlays" / cluster.name / "kustomization.yaml", dump(overlay))


def _podfit(name: str, profiles: Path, clusters: list[Cluster]) -> Contender:
    out = profiles.parent / "podfit-out"

    def output_of(cluster: Cluster) -> str:
        files = (out / cluster.name / "agent").iterdir()
        return "\n---\n".join(file.read_text() for file in files)

    command = [BIN / "podfit", "generate", profiles, "--out", out, "--jobs", _PROCESSES]
    return Contender(
        name,
        command,
        did_the_work=lambda _stdout: _is_complete(output_of, profiles, clusters),
        prepare=partial(empty, out),
    )


def _kustomize(folder: Path, profiles: Path, clusters: list[Cluster]) -> Contender:
    out = folder / "kustomize-out"

    def output_of(cluster: Cluster) -> str:
        return (out / f"{cluster.name}.yaml").read_text()

    write(folder / "clusters", "".join(f"{cluster.name}\n" for cluster in clusters))
    # In the script, $0 is kustomize and $1 is a cluster's name.
    script = f'exec "$0" build overlays/$1 > {out.name}/$1.yaml'
    for_each_cluster = ["xargs", "-a", "clusters", "-n1", f"-P{_PROCESSES}"]
    return Contender(
        "kustomize",
        [*for_each_cluster, "sh", "-c", script, tool("kustomize")],
        did_the_work=lambda _stdout: _is_complete(output_of, profiles, clusters),
        prepare=partial(empty, out),
    )


def _is_complete(output_of, profiles: Path, clusters: list[Cluster]) -> bool:
    """Checks every cluster's own values, and the first and last cluster's objects in full."""
    for cluster in clusters:
        output = output_of(cluster)
        # The policy holds the proxy and the range as quoted CEL strings.
        in_workload = (f"value: {cluster.id}\n", f"value: {cluster.proxy}\n", cluster.pod_range)
        in_policy = ("MutatingAdmissionPolicy", f'"{cluster.proxy}', f'"{cluster.pod_range}')
        if not all(text in output for text in in_workload + in_policy):
            return False
    for cluster in (clusters[0], clusters[-1]):
        expected = _generated(profiles / f"{cluster.name}.yaml")
        if _objects(output_of(cluster)) != _objects(expected):
            return False
    return True


def _generated(profile: Path) -> str:
    return podfit.generate(podfit.load_profile(str(profile))).text


def _objects(text: str) -> dict[tuple[str, str], dict]:
    """Returns a stream's objects by kind and name."""
    objects = {}
    for obj in yaml.load_all(text, yaml.CSafeLoader):
        if obj:
            objects[obj["kind"], obj["metadata"]["name"]] = obj
    return objects
