"""`helm template` and helmfile as contenders, for the same releases that podfit renders."""

import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from measure import Contender, empty, write
from podfit.yamlio.write import dump
from support.tools import BIN, tool

_PROCESSES = 2


class Release(NamedTuple):
    """One chart in one cluster. Its name is also its namespace."""

    name: str
    chart: Path
    values: Path


class Cluster(NamedTuple):
    name: str
    kube_version: str
    releases: list[Release]
    api_versions: tuple[str, ...] = ()
    # If this is set, helmfile has podfit post-render each release with it.
    profile: Path | None = None


def helm(folder: Path, clusters: list[Cluster], is_complete: Callable[[Path], bool]) -> Contender:
    """Helm alone applies no profile, so it does less than the others."""
    out = folder / "helm-out"
    jobs = []
    for cluster in clusters:
        for name, chart, values in cluster.releases:
            command = [tool("helm3"), "template", name, chart, "--namespace", name]
            command += ["--include-crds", "--kube-version", cluster.kube_version]
            command += ["--values", values]
            command += [f"--api-versions={version}" for version in cluster.api_versions]
            jobs.append((command, out / cluster.name / f"{name}.yaml"))
    return _contender("helm template", jobs, out, clusters, is_complete)


def helmfile(
    folder: Path, clusters: list[Cluster], is_complete: Callable[[Path], bool]
) -> Contender:
    """One helmfile for each cluster."""
    out = folder / "helmfile-out"
    jobs = []
    for cluster in clusters:
        file = folder / "helmfiles" / f"{cluster.name}.yaml"
        state = {
            "kubeVersion": cluster.kube_version,
            "apiVersions": list(cluster.api_versions),
            "releases": [_entry(release, cluster.profile) for release in cluster.releases],
        }
        write(file, dump(state))
        command = [tool("helmfile"), "-b", tool("helm3"), "-f", file, "template", "--skip-deps"]
        command += ["--include-crds", "--concurrency", "1"]
        jobs.append((command, out / cluster.name / "all.yaml"))
    name = "helmfile, post-rendered" if clusters[0].profile else "helmfile"
    return _contender(name, jobs, out, clusters, is_complete)._replace(once=True)


def _entry(release: Release, profile: Path | None) -> dict:
    name, chart, values = release
    entry = {"name": name, "namespace": name, "chart": str(chart), "values": [str(values)]}
    if profile:
        entry["postRenderer"] = str(BIN / "podfit-post-render")
        entry["postRendererArgs"] = [f"--profile={profile}", f"--namespace={name}"]
    return entry


def _contender(
    name: str,
    jobs: list[tuple[list, Path]],
    out: Path,
    clusters: list[Cluster],
    is_complete: Callable[[Path], bool],
) -> Contender:
    """Runs two jobs at a time. Each is a command, and the file that gets its output."""
    lines = []
    for command, file in jobs:
        lines.append(f"exec {shlex.join(map(str, command))} > {shlex.quote(str(file))}\n")
    write(out.with_suffix(".jobs"), "".join(lines))
    for_each_line = ["xargs", "-a", out.with_suffix(".jobs"), "-d", "\n", "-n1", f"-P{_PROCESSES}"]
    return Contender(
        name,
        [*for_each_line, "sh", "-c"],
        did_the_work=lambda _: is_complete(out),
        prepare=partial(empty, out, [cluster.name for cluster in clusters]),
    )
