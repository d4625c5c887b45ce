"""The docs say what podfit does, and their commands run."""

import json
import re
import sys

import pytest

from podfit import limits, post_render
from podfit.codes import NOTES, Code
from podfit.yamlio.tree import walk
from support.cluster import make_certificate
from support.manifests import profile_of
from support.pages import blocks, commands_of, run_page
from support.reference import command_reference
from support.tools import ROOT, podfit, run, tool

README = ROOT / "README.md"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
SCHEMA = json.loads((ROOT / "schemas" / "profile.schema.json").read_text())
USES_A_CLUSTER = r"\bkubectl |--live\b|\bhelm[34] (install|upgrade)\b"
KUBERNETES_OWN = (
    "envValue",
    "confinement",
    "seLinuxOptions",
    "windowsOptions",
    "labelSelector",
    "nodeRequirement",
    "nodeTerm",
    "podTerm",
    "podAffinity",
    "pod",
    "container",
    "affinity",
    "tolerations",
    "json",
    # docs/operators.md describes these.
    "customResource",
    "operatorPod",
    "injects",
    "onePlace",
    "place",
    # docs/bundles.md describes these.
    "runtimeWorkload",
    "versions",
)


def page(name):
    return (ROOT / "docs" / name).read_text()


def test_the_command_reference_is_current():
    assert page("commands.md").endswith(command_reference())


def test_the_reference_names_every_key_of_a_profile():
    pages = [ROOT / "docs/profile.md", ROOT / "docs/admission.md", ROOT / "docs/warnings.md"]
    pages += ROOT.glob("docs/settings/*.md")
    code = re.findall(r"(?s)```.*?```|`.*?`", "".join(path.read_text() for path in pages))
    named = set(re.findall(r"[\w-]+", " ".join(code)))
    keys = {
        at[-1]
        for at, _ in walk(SCHEMA)
        if at[-2:-1] == ("properties",) and not {*at[:-1]} & {*KUBERNETES_OWN}
    }
    assert len(keys) > 80
    assert keys - named == set()


def test_the_manual_stays_short():
    manual = [path for path in PAGES if path.name != "CHANGELOG.md"]
    assert sum(len(path.read_text().split()) for path in manual) <= 28_000


def test_every_warning_code_is_documented_and_can_be_silenced():
    source = "".join(path.read_text() for path in ROOT.glob("generator/**/*.py"))
    codes = sorted(Code)
    assert [code for code in codes if f"Code.{code.name}" not in source] == []
    refusals, warnings, notes = [
        re.findall(r"(?m)^\| `(.*?)`", section)
        for section in page("warnings.md").split("\n## ")[1:]
    ]
    assert warnings == sorted(set(codes) - NOTES - set(refusals))
    assert notes == sorted(NOTES - set(refusals))
    # The schema also keeps each code that an earlier release gave, so that profiles still load.
    assert set(codes) <= set(SCHEMA["$defs"]["code"]["enum"])


@pytest.mark.parametrize(
    "path", [p for p in PAGES if "```diff" in p.read_text()], ids=lambda path: path.stem
)
def test_each_diff_is_what_the_profile_before_it_does(path):
    profile = None
    for language, text in blocks(path):
        if language == "yaml":
            profile = text
        elif language == "diff":
            lines = text.splitlines(keepends=True)
            before = "".join(line[1:] for line in lines if line[0] != "+")
            after = "".join(line[1:] for line in lines if line[0] != "-")
            assert post_render(profile_of(profile), before).text == after


def test_every_limit_is_stated():
    text = "".join(path.read_text() for path in PAGES)
    for name, value in vars(limits).items():
        if name.isupper() and name != "MIB":
            assert (
                f"{value // limits.MIB} MiB" in text
                if value >= limits.MIB
                else f"{value:,} " in text
            ), name


def anchors_of(path):
    """The anchors that GitHub gives the page's headings."""
    prose = re.sub(r"(?ms)^```.*?^```$", "", path.read_text())
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def links_of(path):
    """Each link's file and anchor. A link with no file leads to the same page."""
    links = []
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", path.read_text()):
        links.append(((path.parent / target).resolve() if target else path, anchor))
    return links


@pytest.mark.parametrize(
    "path", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda path: str(path.relative_to(ROOT))
)
def test_links_lead_somewhere(path):
    for target, anchor in links_of(path):
        assert target.exists(), target
        assert not anchor or anchor in anchors_of(target), f"{target}#{anchor}"


def test_the_readmes_first_profile_is_enough(tmp_path):
    (_, profile), *_ = blocks(README)
    (tmp_path / "site.yaml").write_text(profile)
    make_certificate(tmp_path, "ca")[0].rename(tmp_path / "corp-ca.pem")
    arguments = ("-p", "site.yaml", "--strict", ROOT / "examples" / "web.yaml")
    done = podfit("post-render", *arguments, cwd=tmp_path)
    assert "HTTPS_PROXY" in done.stdout and "SSL_CERT_FILE" in done.stdout
    assert done.stderr == ""


def test_ci_runs_the_readmes_commands():
    [commands] = [text for language, text in blocks(README) if language == "console"]
    for step in re.split(r" && |\n", commands.replace("$ ", "").strip()):
        assert step in (ROOT / ".ci" / "run").read_text()


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_the_example_profile_gives_no_warning_on_a_new_chart(helm, tmp_path):
    run(tool(helm), "create", "web", cwd=tmp_path)
    chart = run(tool(helm), "template", "web", "./web", cwd=tmp_path).stdout
    done = podfit("post-render", "-p", ROOT / "examples" / "site.yaml", "--strict", stdin=chart)
    assert "registry.corp.example/docker.io/library/nginx" in done.stdout
    assert "warning" not in done.stderr


def test_the_readmes_picture_is_current():
    drawn = run(sys.executable, ROOT / "scripts" / "draw_check.py").stdout
    assert "exempt" in drawn and "missing" in drawn
    assert drawn == page("check.svg"), "run: python scripts/draw_check.py > docs/check.svg"


RUNNABLE_PAGES = [path for path in PAGES if commands_of(path)]
CLUSTER_PAGES = [path for path in RUNNABLE_PAGES if re.search(USES_A_CLUSTER, commands_of(path))]
OFFLINE_PAGES = [path for path in RUNNABLE_PAGES if path not in CLUSTER_PAGES]


@pytest.mark.parametrize("path", OFFLINE_PAGES, ids=lambda path: path.stem)
@pytest.mark.slow
def test_the_commands_of_a_page_run(path, tmp_path):
    run_page(path, tmp_path)


@pytest.mark.parametrize("path", CLUSTER_PAGES, ids=lambda path: path.stem)
def test_the_commands_of_a_page_run_on_a_cluster(path, tmp_path, cluster):
    run_page(path, tmp_path, KUBECONFIG=cluster.kubeconfig)
