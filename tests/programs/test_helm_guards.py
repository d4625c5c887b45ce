"""Helm runs once, and its output is kept, only where the chart cannot have varied."""

import shutil

import pytest

from podfit.cache.inputs import UNKNOWN, recording
from podfit.programs.helm import Release, ValuesFile, template, template_checked
from podfit.programs.helm_guards import guarded_copy
from support.tools import outside_data, tool

VALUES = r"""
map: {a: 1, b: 2}
plain: "{{ .Release.Name }} now has keys"
clock: '{{ now | date "2006" }}'
inner: "{{ tpl .Values.clock . }}"
unused: "{{ if .Values.absent }}{{ tpl .Values.clock . }}{{ end }}x"
quoted: '{{ "{{ tpl x }}" | sha256sum }}'
braces: '{{ print "}}" (now).Year }}'
"""
REPEATABLE = [
    "{{ if .Values.absent }}{{ randAlphaNum 8 }}{{ end }}",
    "{{ keys .Values.map | sortAlpha }} {{ .Values.map | keys | uniq | sortAlpha }}",
    '{{ "now" }} {{ `{{ now }}` }} {{/* now, don\'t */}} {{ .Values.now }} {{ $date := 1 }} now',
    "{{ tpl .Values.plain . }} {{ . | tpl .Values.plain -}} {{ tpl (.Values.plain) $ }}",
    '{{ tpl (print (tpl .Values.plain .) ")" | upper) . | quote }}',
    "{{ tpl .Values.unused . }}",
]
UNCERTAIN = [
    "{{ randInt 0 1 }}",
    '{{now|date "2006"}}',
    "{{ keys .Values.map | len }}",
    '{{ print "}}" \'"\' (now).Year }}',
    "{{ tpl .Values.clock . }}",
    "{{ tpl .Values.inner . }}",
    "{{ tpl .Values.quoted . }}",
    "{{ tpl .Values.braces . }}",
    '{{ tpl (print "{" "{ no" "w.Year }}") . }}',
    '{{ printf "%p" .Capabilities }}',
]


@pytest.fixture(params=["helm3", "helm4"], autouse=True)
def _each_helm(request, monkeypatch):
    monkeypatch.setenv("PODFIT_HELM", tool(request.param))


def checked(chart, folder, values=""):
    """The release, what Helm gave, and whether that is certain to repeat."""
    release = Release(str(chart), "web", "web", (ValuesFile("", values),), "v1.34.0", ())
    with recording() as inputs:
        templated = template_checked(release, guarded_copy(chart, folder), folder)
    return release, templated, (UNKNOWN, "") not in inputs


def chart_with(write, text, folder="chart"):
    write(f"{folder}/templates/a.yaml", f"kind: ConfigMap\ntext: |\n  {text}\n")
    return write(f"{folder}/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}").parent


def test_a_guarded_chart_renders_what_the_chart_does(write, tmp_path):
    chart = chart_with(write, "\n  ".join(REPEATABLE))
    release, templated, is_certain = checked(chart, tmp_path, VALUES)
    assert is_certain
    assert "web now has keys" in templated.outputs[0]
    assert templated == template(release, tmp_path)


@pytest.mark.parametrize("text", UNCERTAIN)
def test_what_may_vary_is_never_certain(write, tmp_path, text):
    assert not checked(chart_with(write, text), tmp_path, VALUES)[2]


def test_a_subcharts_archive_is_guarded_too(write, tmp_path):
    chart = chart_with(write, "plain")
    chart_with(write, "{{ randInt 0 1 }}", folder="inner")
    write("inner/Chart.yaml", "{apiVersion: v2, name: inner, version: 1.0.0}")
    shutil.make_archive(tmp_path / "inner", "gztar", tmp_path, "inner")
    write("chart/charts/inner.tgz", (tmp_path / "inner.tar.gz").read_bytes())
    assert not checked(chart, tmp_path)[2]


@pytest.mark.parametrize("name", ["ingress-nginx", "keda", "kube-prometheus-stack"])
def test_real_charts_need_one_run(tmp_path, name):
    [chart] = outside_data("charts").glob(f"{name}-*.tgz")
    values = "grafana: {admin: {existingSecret: admin}}" if "stack" in name else ""
    release, templated, is_certain = checked(chart, tmp_path, values)
    assert is_certain
    assert templated == template(release, tmp_path)
