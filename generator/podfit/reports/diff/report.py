"""What `podfit diff` prints: a summary by cause, and then each change."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from podfit.diagnostics import first_names
from podfit.engine.impact import (
    BY_SEVERITY,
    CREATE,
    DELETE,
    IN_PLACE,
    NEEDS_RESTART,
    ORPHAN,
    RECREATE,
    REPLACE_MACHINES,
    RERUN,
    RESTART,
)
from podfit.kube.objects import ObjectId
from podfit.reports.diff.causes import Cause
from podfit.reports.diff.changes import FieldChange, ObjectChange
from podfit.reports.formats import (
    Formats,
    Terminal,
    cells_in,
    changed_lines,
    changed_part,
    code_span,
    counted,
    identity_record,
    json_lines,
    old_to_new,
    one_line,
    printable,
    row_of_cells,
    stdout_terminal,
    table_row,
)
from podfit.yamlio.tree import JsonObject

STYLES = {
    REPLACE_MACHINES: "bold red",
    RECREATE: "bold red",
    DELETE: "red",
    ORPHAN: "yellow",
    RESTART: "yellow",
    NEEDS_RESTART: "cyan",
    RERUN: "green",
    CREATE: "green",
    IN_PLACE: "",
}
# With its title, its totals and the fold that follows, the Markdown then stays within 25 lines.
_MOST_CAUSES = 12
_MOST_CLUSTERS = 3
_LONGEST_VALUE = 70

# The limits of the details.
_MOST_NAMES = 10
_MOST_MARKDOWN_FIELDS = 40
# GitHub takes 65,536 characters in a comment. No character is less than a byte, and the rest is
# room for the closing lines and for a few of the user's own.
_MOST_MARKDOWN_BYTES = 64_000


class Tally:
    """Counts some changes: the clusters they are in, and the objects that have each impact."""

    def __init__(self) -> None:
        self.profiles: set[str] = set()
        self._impacts: dict[int, tuple[ObjectChange, str]] = {}

    def add(self, change: ObjectChange, impact: str) -> None:
        if change.profile:
            self.profiles.add(change.profile)
        # One cause may change several fields of an object. It counts once, by the worst of them.
        _, earlier = self._impacts.get(id(change), (change, impact))
        self._impacts[id(change)] = (change, max(earlier, impact, key=BY_SEVERITY.index))

    def by_impact(self) -> dict[str, list[ObjectChange]]:
        """The worst impact comes first."""
        changes: dict[str, list[ObjectChange]] = {impact: [] for impact in reversed(BY_SEVERITY)}
        for change, impact in self._impacts.values():
            changes[impact].append(change)
        return {impact: objects for impact, objects in changes.items() if objects}

    @property
    def severity(self) -> list[int]:
        """Sorts by the worst impact, and then by how many objects have it."""
        changes = self.by_impact()
        return [len(changes.get(impact, ())) for impact in reversed(BY_SEVERITY)]


class CauseSummary(Tally):
    """The changes that one key or field causes. Its values and line may differ by cluster."""

    def __init__(self, first: Cause) -> None:
        super().__init__()
        self.first = first
        self.sources: set[str] = set()
        self.value_pairs: set[str] = set()


class _Group(NamedTuple):
    """The same change in several clusters, which is printed once."""

    changes: list[ObjectChange]
    fields: list[FieldChange]
    # Says in a few words what changed in the fields that are not listed.
    footnote: str
    hint: str

    @property
    def impact(self) -> str:
        return self.changes[0].impact

    @property
    def identity(self) -> ObjectId:
        return self.changes[0].identity

    @property
    def profiles(self) -> list[str]:
        return list(dict.fromkeys(change.profile for change in self.changes if change.profile))


def as_text(changes: Sequence[ObjectChange]) -> Iterator[str]:
    if not changes:
        return
    terminal = stdout_terminal()
    yield from summary_text(changes, terminal)
    groups = _groups(changes)
    if groups:
        yield ""
        yield terminal.styled([("Details", "bold underline")])
    for group in groups:
        heading = f"{group.impact}: {group.identity}"
        if group.profiles:
            heading += f" ({first_names(group.profiles, _MOST_NAMES)})"
        if terminal.has_width:
            yield from terminal.wrapped(heading, style=STYLES[group.impact])
        else:
            yield printable(heading)
        for field in group.fields:
            yield from _field_lines(field, terminal)
        if group.footnote:
            yield from terminal.wrapped(group.footnote, 2, "dim")
        if group.hint:
            yield from terminal.wrapped(group.hint, 2)


def _field_lines(field: FieldChange, terminal: Terminal) -> Iterator[str]:
    """One line if it fits, and always in a pipe, for grep. Else the values go under the path."""
    line = "  " + printable(f"{field.path}: {old_to_new(field.old, field.new)}")
    if not terminal.has_width or cells_in(line) <= terminal.width:
        yield line
        return
    yield from terminal.wrapped(field.path.removeprefix("spec.template.spec."), 2)
    old, new = changed_lines(field.old, field.new)
    if old is not None:
        yield from terminal.wrapped(f"- {one_line(old)}", 4, "red")
    if new is not None:
        yield from terminal.wrapped(f"+ {one_line(new)}", 4, "green")


def as_markdown(changes: Sequence[ObjectChange]) -> list[str]:
    """A comment for a pull request. The mildest details are dropped to fit GitHub's limit."""
    lines = ["## podfit diff", ""]
    if not changes:
        return [*lines, "No changes."]
    lines += summary_markdown(changes)
    groups = _groups(changes)
    if not groups:
        return lines

    lines += ["", "<details>", "<summary>Details</summary>"]
    room = _MOST_MARKDOWN_BYTES - _size(lines)
    for index, group in enumerate(groups):
        section = list(_markdown_section(group))
        room -= _size(section)
        if room < 0:
            lines += ["", _more_changes(len(groups) - index, "more change")]
            break
        lines += section
    return [*lines, "", "</details>"]


def _size(lines: list[str]) -> int:
    return sum(len(line.encode(errors="replace")) + 1 for line in lines)


def _more_changes(count: int, noun: str) -> str:
    return f"`--output text` has {counted(count, noun)}."


def _markdown_section(group: _Group) -> Iterator[str]:
    yield ""
    yield f"### {code_span(str(group.identity))}: {group.impact}"
    if group.profiles:
        names = [code_span(profile) for profile in group.profiles]
        yield ""
        yield f"In {counted(len(names), 'cluster')}: {first_names(names, _MOST_NAMES)}"
    if group.fields:
        yield ""
        yield "| Field | Old | New |"
        yield "|---|---|---|"
    for field in group.fields[:_MOST_MARKDOWN_FIELDS]:
        old, new = changed_lines(field.old, field.new)
        yield table_row([field.path, old, new])
    if len(group.fields) > _MOST_MARKDOWN_FIELDS:
        yield ""
        yield _more_changes(len(group.fields) - _MOST_MARKDOWN_FIELDS, "more field")
    if group.footnote:
        yield ""
        yield group.footnote
    if group.hint:
        yield ""
        yield group.hint


def as_json(changes: Sequence[ObjectChange]) -> list[str]:
    return json_lines("changes", [_record(change) for change in changes])


def _record(change: ObjectChange) -> JsonObject:
    fields = [{"path": field.path, "old": field.old, "new": field.new} for field in change.fields]
    return {
        **identity_record(change.identity),
        "impact": change.impact,
        "fields": fields,
        "profile": change.profile,
    }


def _groups(changes: Sequence[ObjectChange]) -> list[_Group]:
    """Joins the changes that would be printed alike. The most severe come first."""
    groups: dict[str, _Group] = {}
    for change in changes:
        fields, footnote = _listed_fields(change)
        if change.impact == IN_PLACE and not fields:
            continue  # Only its version labels change, and the summary has said so.
        values = [(field.path, changed_lines(field.old, field.new)) for field in fields]
        # A value may be a list or a mapping, which cannot be a key, so its JSON stands in.
        key = json.dumps([change.identity, change.impact, values, footnote, change.hint])
        groups.setdefault(key, _Group([], fields, footnote, change.hint)).changes.append(change)
    return sorted(groups.values(), key=lambda group: BY_SEVERITY.index(group.impact), reverse=True)


def _listed_fields(change: ObjectChange) -> tuple[list[FieldChange], str]:
    """The fields that are worth a line each, and a footnote on the others."""
    fields = [field for field in change.fields if not field.is_compiled]
    if len(fields) < len(change.fields):
        return fields, "Its compiled CEL changes."
    if change.impact not in (IN_PLACE, RESTART):
        # A label may be the very thing that makes the change so severe.
        return fields, ""
    fields = [field for field in fields if not field.is_version_label]
    return fields, "" if fields else "Only its chart version labels change."


def summary_text(changes: Sequence[ObjectChange], terminal: Terminal) -> Iterator[str]:
    yield from terminal.wrapped(_clusters_and_impacts(total(changes), str), style="bold")
    summaries = by_cause(changes)
    for summary in summaries[:_MOST_CAUSES]:
        cause = summary.first
        heading = cause.subject
        if cause.source:
            heading += f"  {cause.source}{_more(len(summary.sources), 'line')}"
        yield ""
        yield from terminal.wrapped(heading, style="bold")
        old, new = _values(summary)
        if old is not None:
            yield from terminal.wrapped(f"- {old}", 2, "red")
        if new is not None:
            yield from terminal.wrapped(f"+ {new}", 2, "green")
        if others := _more(len(summary.value_pairs), "value"):
            yield from terminal.wrapped(others, 2, "dim")
        worst_impact = next(iter(summary.by_impact()))
        yield from terminal.wrapped(_clusters_and_impacts(summary, str), 2, STYLES[worst_impact])
    if len(summaries) > _MOST_CAUSES:
        yield ""
        yield from terminal.wrapped(_left_out(summaries))


def summary_markdown(changes: Sequence[ObjectChange]) -> Iterator[str]:
    overall = total(changes)
    yield f"**{_clusters_and_impacts(overall, code_span)}**"
    yield ""
    # Plain manifests belong to no cluster that podfit knows of.
    headings = ["Cause", "Old", "New", *(["Clusters"] if overall.profiles else []), "Impact"]
    yield row_of_cells(headings)
    yield "|" + "---|" * len(headings)
    summaries = by_cause(changes)
    for summary in summaries[:_MOST_CAUSES]:
        cause = summary.first
        subject = cause.subject if cause.is_phrase else code_span(cause.subject)
        if cause.source:
            subject += f" at {code_span(cause.source)}{_more(len(summary.sources), 'line')}"
        old, new = _values(summary)
        cells = [subject, code_span(old), code_span(new) + _more(len(summary.value_pairs), "value")]
        if old is None and new is None:
            cells = [subject, "", ""]
        if overall.profiles:
            cells.append(_cluster_names(summary, code_span))
        yield row_of_cells([*cells, _impacts(summary)])
    if len(summaries) > _MOST_CAUSES:
        yield ""
        yield _left_out(summaries)


def total(changes: Sequence[ObjectChange]) -> Tally:
    tally = Tally()
    for change in changes:
        tally.add(change, change.impact)
    return tally


def by_cause(changes: Sequence[ObjectChange]) -> list[CauseSummary]:
    """The worst cause comes first."""
    summaries: dict[tuple[str, bool], CauseSummary] = {}
    for change in changes:
        for cause, impact in change.causes:
            key = (cause.subject, cause.source is None)
            summary = summaries.setdefault(key, CauseSummary(cause))
            summary.add(change, impact)
            summary.value_pairs.add(json.dumps([cause.old, cause.new]))
            if cause.source:
                summary.sources.add(cause.source)
    return sorted(summaries.values(), key=lambda summary: summary.severity, reverse=True)


def _more(count: int, noun: str) -> str:
    """A suffix for the items that are not shown, such as ` and 2 other values`."""
    return f" and {counted(count - 1, f'other {noun}')}" if count > 1 else ""


def _left_out(summaries: list[CauseSummary]) -> str:
    return f"The details have {counted(len(summaries) - _MOST_CAUSES, 'more cause')}, none worse."


def _clusters_and_impacts(tally: Tally, quote: Callable[[str], str]) -> str:
    """For example, `2 clusters (paris, tokyo): restart (3 workloads)`."""
    if not tally.profiles:
        return _impacts(tally)
    clusters = counted(len(tally.profiles), "cluster")
    return f"{clusters} ({_cluster_names(tally, quote)}): {_impacts(tally)}"


def _cluster_names(tally: Tally, quote: Callable[[str], str]) -> str:
    return first_names(map(quote, sorted(tally.profiles)), _MOST_CLUSTERS)


def _impacts(tally: Tally) -> str:
    """For example, `restart (3 workloads), in-place (1 object)`."""
    parts = []
    for name, changes in tally.by_impact().items():
        workloads = sum(change.is_workload for change in changes)
        counts = []
        if workloads:
            counts.append(counted(workloads, "workload"))
        if len(changes) > workloads:
            noun = "other object" if workloads else "object"
            counts.append(counted(len(changes) - workloads, noun))
        parts.append(f"{name} ({' and '.join(counts)})")
    return ", ".join(parts)


def _values(summary: CauseSummary) -> tuple[str | None, str | None]:
    """The old and the new value, cut so that the place where they differ still shows."""
    old, new = changed_lines(summary.first.old, summary.first.new)
    if isinstance(old, str) and isinstance(new, str) and max(len(old), len(new)) > _LONGEST_VALUE:
        old, new = changed_part(old, new), changed_part(new, old)
    return _cut(old), _cut(new)


def _cut(value: object) -> str | None:
    if value is None:
        return None
    text = one_line(value)
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "..."


FORMATS: Formats[ObjectChange] = {"text": as_text, "json": as_json, "markdown": as_markdown}
