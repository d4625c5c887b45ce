"""The pull-request loop on seven real charts, beside `helm template` and helmfile.

Three charts have values of their own in each cluster. The peers keep nothing between runs, so each
of podfit's jobs is held against the same run of theirs.
"""

import shutil
import subprocess
from functools import partial
from itertools import count as numbers
from pathlib import Path

import certifi

import peers
from measure import Contender, Result, empty, race, write
from podfit.yamlio.write import dump
from support.tools import BIN, corpus_file, environment, outside_data, tool

_KUBE_VERSION = "1.34.0"
# Each of these renders a ServiceMonitor only if Helm is told of the API.
_MONITORING_APIS = ("monitoring.coreos.com/v1", "monitoring.coreos.com/v1/ServiceMonitor")


def _values(cluster: str) -> dict[str, dict]:
    """Each chart's values, of which three hold the cluster's name."""
    location = {"name": "default", "provider": "aws", "bucket": f"backups-{cluster}"}
    return {
        "cert-manager": {"crds": {"enabled": True}},
        "external-dns": {"txtOwnerId": cluster, "policy": "sync"},
        "ingress-nginx": {"controller": {"replicaCount": 2}},
        "keda": {"operator": {"replicaCount": 2}},
        "kube-prometheus-stack": {
            "grafana": {"admin": {"existingSecret": "grafana-admin"}},
            "prometheus": {"prometheusSpec": {"externalLabels": {"cluster": cluster}}},
        },
        "metrics-server": {"replicas": 2},
        "velero": {
            "credentials": {"existingSecret": "velero"},
            "snapshotsEnabled": False,
            "configuration": {"backupStorageLocation": [location]},
        },
    }


def pull_request(folder: Path, count: int, with_peers: bool = True) -> list[Result]:
    clusters = [f"cluster-{number:03}" for number in range(count)]
    write_fleet(folder / "fleet", clusters)
    contenders = _podfit(folder, clusters)
    if with_peers:
        contenders += _peers(folder, clusters)
    return race(folder, 3 if with_peers else 1, *contenders)


def write_fleet(fleet: Path, clusters: list[str]) -> None:
    (fleet / "charts").mkdir(parents=True)
    bundles = {}
    for chart, values in _values("${{ profile.name }}").items():
        [archive] = outside_data("charts").glob(f"{chart}-*.tgz")
        shutil.copyfile(archive, fleet / "charts" / f"{chart}.tgz")
        write(fleet / "values" / f"{chart}.yaml", dump(values))
        bundles[chart] = {
            "chart": f"../charts/{chart}.tgz",
            "namespace": chart,
            "valuesFiles": [f"../values/{chart}.yaml"],
        }
    # Any certificate will do as the site's CA.
    certificate, end, _ = certifi.contents().partition("-----END CERTIFICATE-----\n")
    write(fleet / "ca.pem", certificate + end)
    write(fleet / "profiles" / "_site.yaml", corpus_file("../profiles/corporate.yaml").read_text())
    base = {
        "extends": "_site.yaml",
        "cluster": {"version": _KUBE_VERSION},
        "trust": {"file": "../ca.pem"},
        "gitops": {"tool": "argocd", "repo": "https://git.example/platform/fleet.git"},
        "bundles": bundles,
    }
    write(fleet / "profiles" / "_base.yaml", dump(base))
    for cluster in clusters:
        _write_profile(fleet, cluster, _proxy(cluster))


def _proxy(name: str) -> str:
    return f"http://proxy.{name}.corp.example:3128"


def _write_profile(fleet: Path, cluster: str, proxy: str) -> None:
    profile = {"extends": "_base.yaml", "proxy": {"http": proxy, "https": proxy}}
    write(fleet / "profiles" / f"{cluster}.yaml", dump(profile))


def _podfit(folder: Path, clusters: list[str]) -> list[Contender]:
    """They run in this order, and each starts from what the one before has left."""
    fleet, cache, changed = folder / "fleet", folder / "cache", clusters[0]
    variables = ["env", "-C", fleet, f"PODFIT_HELM={tool('helm3')}", f"PODFIT_CACHE={cache}"]
    generate = ["generate", "profiles", "--out", "rendered"]
    # In the script, $0 is podfit. Its diff exits with 1, since something changes.
    diff = '{ "$0" diff --git HEAD profiles; [ $? = 1 ]; }'
    review = f'"$0" {" ".join(generate)} && {diff}'
    site = fleet / "profiles" / "_site.yaml"
    site_text = site.read_text()
    new_proxies = (_proxy(f"moved-{number}") for number in numbers())

    def git(*arguments: str) -> str:
        command = ["git", "-c", "user.name=podfit", "-c", "user.email=podfit@example.com"]
        command += ["-c", "gc.auto=0", *arguments]
        return subprocess.check_output(command, cwd=fleet, env=environment(), text=True)

    def start_afresh() -> None:
        _write_profile(fleet, changed, _proxy(changed))
        site.write_text(site_text)
        empty(fleet / "rendered", trash=folder)
        empty(cache)

    def commit() -> None:
        git("add", "--all")
        git("commit", "--quiet", "--allow-empty", "--message=Render the fleet")

    def is_reviewed(stdout: Path) -> bool:
        written = {path.split("/")[1] for path in git("diff", "--name-only", "rendered").split()}
        return written == {changed} and "proxy.moved-" in stdout.read_text()

    git("init", "--quiet")
    return [
        Contender(
            "podfit, from nothing",
            [*variables, BIN / "podfit", *generate],
            did_the_work=lambda _: _is_complete(fleet / "rendered", clusters, with_profile=True),
            prepare=start_afresh,
        ),
        Contender(
            "podfit, `--check` with nothing changed",
            [*variables, BIN / "podfit", *generate, "--check"],
            did_the_work=lambda stdout: not stdout.read_text(),
            prepare=commit,
        ),
        Contender(
            "podfit, one proxy changes: `generate`, then `diff --git`",
            [*variables, "sh", "-c", review, BIN / "podfit"],
            did_the_work=is_reviewed,
            prepare=lambda: _write_profile(fleet, changed, next(new_proxies)),
        ),
        Contender(
            "podfit, every cluster's pull secret changes: `diff --git`",
            [*variables, "sh", "-c", diff, BIN / "podfit"],
            did_the_work=lambda stdout: stdout.read_text().startswith(f"{len(clusters)} clusters"),
            prepare=lambda: site.write_text(site_text.replace("corp-pull", "moved-pull")),
        ),
    ]


def _peers(folder: Path, clusters: list[str]) -> list[Contender]:
    """They have no variables, so each release gets a file of values. Neither applies a profile."""
    fleet = []
    for cluster in clusters:
        releases = []
        for chart, values in _values(cluster).items():
            file = folder / "values" / cluster / f"{chart}.yaml"
            write(file, dump(values))
            releases.append(peers.Release(chart, folder / "fleet/charts" / f"{chart}.tgz", file))
        fleet.append(peers.Cluster(cluster, _KUBE_VERSION, releases, _MONITORING_APIS))
    is_complete = partial(_is_complete, clusters=clusters, with_profile=False)
    return [peers.helmfile(folder, fleet, is_complete), peers.helm(folder, fleet, is_complete)]


def _is_complete(out: Path, clusters: list[str], with_profile: bool) -> bool:
    """Every cluster must have every chart, the CRDs, and its own values and proxy."""
    for cluster in clusters:
        output = b"".join(file.read_bytes() for file in (out / cluster).rglob("*.yaml"))
        signs = [f"# Source: {chart}/" for chart in _values(cluster)]
        signs += [f"cluster: {cluster}\n", f"--txt-owner-id={cluster}\n", f"backups-{cluster}"]
        signs += ["name: prometheuses.monitoring.coreos.com\n"]
        if with_profile:
            signs += [f"value: {_proxy(cluster)}\n", "-----BEGIN CERTIFICATE-----"]
        if not all(sign.encode() in output for sign in signs):
            return False
    return True
