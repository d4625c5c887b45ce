"""Commands are imported on demand, since Helm starts post-render once for every chart."""

import re

from support.manifests import LOCKED_DOWN, PROXY_URL, stream, workload
from support.tools import corpus_file, podfit_process

NOT_FOR_POST_RENDER = [
    "jinja2",
    "jsonschema",
    "rich",
    "ruamel",
    "starlette",
    "podfit.fleet",
    "podfit.reports",
]


def modules_in(stderr):
    """Python prints a line for each module, such as `import time: 120 | 450 |   podfit.engine`."""
    return {line.rpartition("|")[2].strip() for line in stderr.splitlines()}


def test_generate_needs_no_jinja_for_finished_yaml(write):
    write("web.yaml", workload())
    profile = write("p.yaml", "bundles: {web: {manifests: web.yaml}}")
    imported = modules_in(
        podfit_process("generate", profile, env={"PYTHONPROFILEIMPORTTIME": 1}).stderr
    )
    assert "podfit.fleet" in imported and "jinja2" not in imported


def test_post_render_of_a_real_chart_imports_at_most_75_of_podfits_modules():
    profile, chart = corpus_file("../profiles/corporate.yaml"), corpus_file("ingress-nginx.yaml")
    done = podfit_process("post-render", "-p", profile, chart, env={"PYTHONVERBOSE": 1})
    assert 50 < len(re.findall(r"(?m)^import 'podfit\b", done.stderr)) <= 75


def test_post_render_imports_nothing_that_only_other_commands_need(write):
    done = podfit_process(
        "post-render",
        "-p",
        write("p.yaml", LOCKED_DOWN),
        stdin=stream(workload()),
        env={"PYTHONPROFILEIMPORTTIME": 1},
    )
    imported = modules_in(done.stderr)
    assert PROXY_URL in done.stdout and "podfit.engine" in imported
    for package in NOT_FOR_POST_RENDER:
        assert [name for name in imported if f"{name}.".startswith(f"{package}.")] == []
