"""The state of each setting in each workload, and the fields that are still to change.

An object lacks a setting exactly when applying the profile would change it, so this report has no
rules of its own: each change that the engine would make is a finding.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from podfit.diagnostics import Notice, first_names
from podfit.engine.result import Change, ObjectResult
from podfit.engine.status import Status, has_status, missing_gaps, status_gaps, status_of
from podfit.kube.objects import ObjectId, controller_of
from podfit.kube.pods import service_account_of
from podfit.profile.model import Profile
from podfit.reports.formats import (
    Line,
    Terminal,
    cells_in,
    counted,
    identity_record,
    json_document,
    one_line,
    printable,
    row_of_cells,
    stdout_terminal,
    whole_code_span,
)
from podfit.reports.inputs import input_from_files
from podfit.reports.secrets import masked
from podfit.settings.gaps import Gap, State
from podfit.yamlio.tree import JsonObject, list_at

OR_OVERRIDE = "or add an override if it should differ"
# These write to objects that others created, so none of them is an object's creator.
_LATER_WRITERS = ("kube-controller-manager", "kube-scheduler", "kubelet", "kubectl-rollout")

# The start of a path, up to its container or its pod. The rest of the line already says that much.
_PATH_TO_THE_POD = r"^.*ontainers\[.*?\]\.|^.*template\.spec\."
_STYLES = {
    State.BLOCKED: "bold red",
    State.MISSING: "red",
    State.UNKNOWN: "yellow",
    State.ADMISSION: "cyan",
    State.EXEMPT: "blue",
    State.OK: "green",
}
_BETWEEN_COLUMNS = "  "
_HEADING = "WORKLOAD"
_MOST_NAMES = 3
_MOST_SETTINGS = 12

# A spreadsheet takes a cell that starts with one of these for a formula.
_FORMULA_STARTS = ("=", "+", "-", "@")
_LEGEND = (
    "`ok`: it has the setting. `missing`: podfit would add it. `blocked`: podfit cannot add it. "
    "`exempt`: it is left out on purpose. `admission`: its Pods get it as they are created. "
    "`unknown`: its pods are made out of podfit's sight."
)


class Finding(NamedTuple):
    """One way in which an object falls short of the profile.

    A finding about one field has a `path`. One about a whole object, such as a missing Secret, has
    none, and its `expected` and `actual` are descriptions. Secret values are already masked.
    """

    identity: ObjectId
    # The dotted name of the setting that is not met, such as `proxy.http`.
    setting: str
    expected: Any
    # None if the field or the object is absent.
    actual: Any
    # What the user can do about it.
    hint: str
    container: str | None = None
    path: str | None = None
    # The controller or client that made the object, if that is known.
    created_by: str | None = None


class UnjudgedKind(NamedTuple):
    """A custom kind that podfit neither knows nor suspects of leading to pods."""

    api_version: str
    kind: str
    objects: int


class Scope(NamedTuple):
    """What a check looked at, so that a clean result is not taken for more than it is."""

    # None stands for objects that name no namespace.
    namespaces: list[str | None]
    unjudged: list[UnjudgedKind]
    # Whatever else was not judged, each as a phrase such as "2 ephemeral containers".
    left_out: list[str]
    # How many profiles' bundles were checked, or 0 for files and clusters.
    profiles: int = 0


class CheckReport(NamedTuple):
    """The findings, with those of one object side by side, and the status of each workload.

    `settings` are the keys of every status's states. `notices` still holds the warnings that the
    profile ignores.
    """

    findings: list[Finding]
    notices: list[Notice]
    settings: list[str]
    statuses: list[Status]
    scope: Scope


class Printout(NamedTuple):
    """The lines for stdout, and those that the format has no place for, which go to stderr."""

    lines: list[str]
    messages: list[str]


def check_files(profile: Profile, files: Sequence[str], namespace: str | None) -> CheckReport:
    report_input = input_from_files(profile, files, namespace, applied_before=True)
    lacking = _service_accounts_that_lack_secrets(report_input.results)
    statuses = []
    for result in report_input.results:
        if has_status(result):
            gaps = list(status_gaps(result, report_input.profile))
            gaps += _inherited_gaps(result, report_input.profile, lacking)
            gaps += missing_gaps(result.changes())
            statuses.append(status_of(result.identity, gaps, report_input.profile))
    namespaces = {status.identity.namespace for status in statuses}
    return CheckReport(
        findings=check_results(report_input.results),
        notices=report_input.notices + report_input.unmatched,
        settings=report_input.profile.used_settings,
        statuses=statuses,
        scope=Scope(sorted(namespaces, key=str), unjudged_kinds(report_input.results), left_out=[]),
    )


def _service_accounts_that_lack_secrets(results: Iterable[ObjectResult]) -> set[ObjectId]:
    lacking = set()
    for result in results:
        if result.identity.kind != "ServiceAccount":
            continue
        if any(change.steps[0] == "imagePullSecrets" for change in result.changes()):
            lacking.add(result.identity)
    return lacking


def _inherited_gaps(
    result: ObjectResult, profile: Profile, lacking: set[ObjectId]
) -> Iterator[Gap]:
    """With `pullSecretsOn: serviceAccount`, a pod needs no change and yet may have no secret."""
    if not lacking or not profile.settings_for(result.targets[0]).pull_secrets_on_account:
        return
    namespace = result.identity.namespace
    for site in profile.pod_finder.find(result.before):
        spec = site.spec_in(result.before)
        if spec.get("imagePullSecrets"):
            continue
        name = service_account_of(spec)
        for account in lacking:
            # An object that names no namespace may end up in any.
            may_be_together = (
                None in (namespace, account.namespace) or account.namespace == namespace
            )
            if account.name == name and may_be_together:
                reason = f"its ServiceAccount {name} lacks them"
                yield Gap(None, State.MISSING, reason, ("registry", "pullSecrets"))


def unjudged_kinds(results: Iterable[ObjectResult]) -> list[UnjudgedKind]:
    counts: Counter[tuple[str, str]] = Counter()
    for result in results:
        if result.is_unjudged:
            counts[str(result.before["apiVersion"]), result.identity.kind] += 1
    return [UnjudgedKind(*kind, count) for kind, count in sorted(counts.items())]


def check_results(results: Iterable[ObjectResult]) -> list[Finding]:
    hint = f"pass it through `podfit post-render`, {OR_OVERRIDE}"
    findings = []
    for result in results:
        for change in result.changes():
            findings.append(finding_for(result.identity, change, creator_of(result.before), hint))
    return findings


def finding_for(identity: ObjectId, change: Change, created_by: str | None, hint: str) -> Finding:
    """The finding that an object still needs this change."""
    return Finding(
        identity,
        change.setting,
        expected=masked(identity.kind, change.steps, change.new),
        actual=masked(identity.kind, change.steps, change.old),
        hint=hint,
        container=change.container,
        path=change.path,
        created_by=created_by,
    )


def creator_of(obj: JsonObject) -> str | None:
    """The object's controller or, if it has none, the first client that wrote it."""
    controller = controller_of(obj)
    if controller:
        return f"{controller.get('kind')} {controller.get('name')}"

    writes = [entry for entry in list_at(obj, "metadata", "managedFields") if type(entry) is dict]
    for write in sorted(writes, key=lambda entry: str(entry.get("time"))):
        manager = str(write.get("manager"))
        if not write.get("subresource") and manager not in _LATER_WRITERS:
            return manager
    return None


def _text_lines(report: CheckReport, terminal: Terminal, verbose: bool) -> Iterator[str]:
    sections = [
        list(_table(report, terminal)),
        list(_reasons(report.statuses, terminal, verbose)),
        list(_fields(report.findings, terminal) if verbose else _hints(report, terminal)),
    ]
    for section in sections:
        if section:
            yield from section
            yield ""


def _table(report: CheckReport, terminal: Terminal) -> Iterator[str]:
    """No name is ever cut. One that is too long for its column gets a line to itself."""
    if not report.statuses:
        return
    widths = {}
    for setting in report.settings:
        states = [status.states[setting] for status in report.statuses]
        widths[setting] = max(map(len, [setting, *states]))
    room = terminal.width - sum(len(_BETWEEN_COLUMNS) + width for width in widths.values())
    if room < len(_HEADING):
        yield from _list_by_state(report, terminal)
        return

    names = [_name(status, report) for status in report.statuses]
    name_width = max(cells_in(name) for name in [_HEADING, *names] if cells_in(name) <= room)
    headings = [_BETWEEN_COLUMNS + setting.ljust(width) for setting, width in widths.items()]
    yield terminal.styled([(_HEADING.ljust(name_width) + "".join(headings), "bold")])
    for name, status in zip(names, report.statuses, strict=True):
        if cells_in(name) > name_width:
            yield from terminal.wrapped(name)
            name = ""
        row: Line = [(name + " " * (name_width - cells_in(name)), "")]
        for setting, state in status.states.items():
            row.append((_BETWEEN_COLUMNS + state.ljust(widths[setting]), _STYLES[state]))
        yield terminal.styled(row)


def _name(status: Status, report: CheckReport) -> str:
    """Where there is only one namespace, the scope names it and the table need not."""
    identity = status.identity
    if len(report.scope.namespaces) == 1:
        identity = identity._replace(namespace=None)
    if len(status.profiles) < report.scope.profiles:
        return printable(f"{identity} ({first_names(status.profiles, _MOST_NAMES)})")
    return printable(str(identity))


def _list_by_state(report: CheckReport, terminal: Terminal) -> Iterator[str]:
    """Takes the table's place where the settings do not fit side by side."""
    for status in report.statuses:
        yield from terminal.wrapped(_name(status, report), style="bold")
        for state in State:
            settings = [setting for setting in status.states if status.states[setting] is state]
            if settings:
                yield from terminal.wrapped(f"{state}: {', '.join(settings)}", 2, _STYLES[state])


def _reasons(statuses: Sequence[Status], terminal: Terminal, verbose: bool) -> Iterator[str]:
    """Each reason once. Those that the warnings have given are repeated only with `verbose`."""
    workloads_by_reason: dict[str, list[str]] = {}
    for status in statuses:
        for reason in status.reasons if verbose else status.quiet_reasons:
            workloads_by_reason.setdefault(reason, []).append(str(status.identity))
    for reason, workloads in workloads_by_reason.items():
        yield from terminal.wrapped(f"why: {reason}")
        most_names = len(workloads) if verbose else _MOST_NAMES
        yield from terminal.wrapped(f"for {first_names(workloads, most_names)}", 2)


def _hints(report: CheckReport, terminal: Terminal) -> Iterator[str]:
    """Each hint once, with the objects that need it and the settings that they lack."""
    findings_by_hint: dict[str, list[Finding]] = {}
    for finding in report.findings:
        findings_by_hint.setdefault(finding.hint, []).append(finding)
    for hint, findings in findings_by_hint.items():
        yield from terminal.wrapped(f"cure: {hint}", style="bold")
        in_fields = [finding for finding in findings if finding.path]
        if in_fields:
            names = [_with_creator(finding) for finding in in_fields]
            yield from terminal.wrapped(f"for {first_names(names, _MOST_NAMES)}", 2)
            settings = _most_specific([finding.setting for finding in in_fields])
            yield from terminal.wrapped(f"missing {first_names(settings, _MOST_SETTINGS)}", 2)
        for finding in findings:
            if not finding.path:
                yield from terminal.wrapped(f"for {finding.identity}: {_describe(finding)}", 2)
    if report.findings:
        yield from terminal.wrapped("--verbose gives each field.", style="dim")


def _most_specific(settings: list[str]) -> list[str]:
    """Leaves out `proxy` where `proxy.https` is there too."""
    sections = {setting.partition(".")[0] for setting in settings if "." in setting}
    return [setting for setting in settings if setting not in sections]


def _with_creator(finding: Finding) -> str:
    if finding.created_by:
        return f"{finding.identity} (created by {finding.created_by})"
    return str(finding.identity)


def _fields(findings: Sequence[Finding], terminal: Terminal) -> Iterator[str]:
    """Each object's name, and under it its creator, what it lacks, and each hint once."""
    for identity, group in groupby(findings, key=lambda finding: finding.identity):
        object_findings = list(group)
        details = []
        if object_findings[0].created_by:
            details.append(f"created by {object_findings[0].created_by}")
        details += [_describe(finding) for finding in object_findings]
        details += dict.fromkeys(f"cure: {finding.hint}" for finding in object_findings)
        yield from terminal.wrapped(str(identity), style="bold")
        for detail in details:
            if terminal.has_width:
                yield from terminal.wrapped(detail, 2)
            else:
                # In a pipe, each field stays on one line for grep.
                yield f"  {printable(detail)}"


def _describe(finding: Finding) -> str:
    """For example, `container app: image: expected mirror/a, found a (registry.mirrors)`."""
    parts = []
    if finding.container:
        parts.append(f"container {finding.container}")
    if finding.path:
        parts.append(re.sub(_PATH_TO_THE_POD, "", finding.path))
    parts.append(f"expected {one_line(finding.expected)}, found {one_line(finding.actual)}")
    return f"{': '.join(parts)} ({finding.setting})"


def _scope_sentences(report: CheckReport, quote: Callable[[str], str] = printable) -> list[str]:
    """What was judged and what was not. `quote` is applied to each name from the input."""
    scope = report.scope
    places = [quote(namespace) for namespace in scope.namespaces if namespace]
    judged = f"Scope: {counted(len(report.statuses), 'workload')}"
    if places:
        judged += f" in {counted(len(places), 'namespace')} ({', '.join(places)})"
    unplaced = [status for status in report.statuses if not status.identity.namespace]
    if unplaced and not places:
        judged += ", with no namespace"
    elif unplaced:
        judged += f", {len(unplaced)} of them with no namespace"

    if scope.profiles > 1:
        judged += f", from {scope.profiles} profiles"

    left_out = []
    for api_version, kind, objects in scope.unjudged:
        left_out.append(f"{objects} {quote(kind)} ({quote(api_version)})")
    left_out += scope.left_out
    return [f"{judged}.", f"Not judged: {'; '.join(left_out) or 'nothing'}."]


def as_text(report: CheckReport, verbose: bool) -> Printout:
    terminal = stdout_terminal()
    lines = list(_text_lines(report, terminal, verbose))
    for sentence in _scope_sentences(report):
        lines += terminal.wrapped(sentence)
    return Printout(lines, [])


def as_json(report: CheckReport, _verbose: bool) -> Printout:
    workloads = []
    for status in report.statuses:
        record = identity_record(status.identity)
        if status.profiles:
            record["profiles"] = status.profiles
        workloads.append({**record, "settings": status.states, "reasons": status.reasons})
    unjudged = []
    for api_version, kind, objects in report.scope.unjudged:
        unjudged.append({"apiVersion": api_version, "kind": kind, "count": objects})
    document = {
        "findings": [_record(finding) for finding in report.findings],
        "workloads": workloads,
        "unjudged": unjudged,
    }
    return Printout(json_document(document), _scope_sentences(report))


def _record(finding: Finding) -> JsonObject:
    return {
        **identity_record(finding.identity),
        "container": finding.container,
        "setting": finding.setting,
        "expected": finding.expected,
        "actual": finding.actual,
        "createdBy": finding.created_by,
        "path": finding.path,
        "cure": finding.hint,
    }


def as_csv(report: CheckReport, _verbose: bool) -> Printout:
    lines = [_csv_row(["kind", "namespace", "name", *report.settings, "reasons"])]
    for status in report.statuses:
        kind, namespace, name = status.identity
        reasons = "; ".join(_reason_items(status))
        lines.append(_csv_row([kind, namespace or "", name, *status.states.values(), reasons]))
    messages = [printable(finding) for finding in _findings_with_no_row(report)]
    return Printout(lines, messages + _scope_sentences(report))


def _reason_items(status: Status) -> list[str]:
    """A table may be read far from any other output, so each row explains its own states."""
    items = list(status.reasons)
    if missing := [name for name, state in status.states.items() if state is State.MISSING]:
        items.append(f"{', '.join(missing)}: the profile has not been applied")
    if status.profiles:
        items.append(f"in {', '.join(status.profiles)}")
    return items


def _csv_row(texts: list[str]) -> str:
    cells = []
    for text in map(printable, texts):
        cells.append(f"'{text}" if text.startswith(_FORMULA_STARTS) else text)
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(cells)
    return line.getvalue()


def as_markdown(report: CheckReport, _verbose: bool) -> Printout:
    headings = ["Kind", "Namespace", "Name", *report.settings, "Reasons"]
    lines = [row_of_cells(headings), "|---" * len(headings) + "|"]
    for status in report.statuses:
        names = [_quoted(name or "") for name in status.identity]
        reasons = "; ".join(_quoted(reason) for reason in _reason_items(status))
        lines.append(row_of_cells([*names, *status.states.values(), reasons]))
    other_findings = [f"- {_quoted(finding)}" for finding in _findings_with_no_row(report)]
    if other_findings:
        lines += ["", "Findings in other objects:", "", *other_findings]
    return Printout([*lines, "", _LEGEND, "", *_scope_sentences(report, _quoted)], [])


def _quoted(text: str) -> str:
    text = printable(text)
    return whole_code_span(text) if text else ""


def _findings_with_no_row(report: CheckReport) -> Iterator[str]:
    """A missing Secret, say. Without these, a table of nothing but `ok` could end in exit 1."""
    workloads = {status.identity for status in report.statuses}
    for finding in report.findings:
        if finding.identity not in workloads:
            yield f"{finding.identity}: {_describe(finding)}"


def passing_remark(report: CheckReport) -> str:
    """The last line of a check that passes. It must not contradict a `blocked` in the table."""
    doubts = []
    for state in (State.BLOCKED, State.UNKNOWN):
        workloads = sum(state in status.states.values() for status in report.statuses)
        if workloads:
            doubts.append(f"{state} in {counted(workloads, 'workload')}")
    if not doubts:
        return "no findings"
    return f"no findings, but a setting is {' and '.join(doubts)}"


# Each takes the report and whether `--verbose` was passed.
FORMATS: dict[str, Callable[[CheckReport, bool], Printout]] = {
    "text": as_text,
    "json": as_json,
    "csv": as_csv,
    "markdown": as_markdown,
}
