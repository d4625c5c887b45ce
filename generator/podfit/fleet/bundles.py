"""A profile's bundles. Opening them reads only their declarations, and they render on first use."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property

from podfit.admission.matches import admission_profile
from podfit.cache.inputs import note_path
from podfit.diagnostics import PodfitError, Problem, Problems
from podfit.engine.manifests import InputObject
from podfit.fleet.parts import Part, apply_profile, survey
from podfit.kube.apis import cluster_scoped_kind
from podfit.profile.admission import SYSTEM_NAMESPACE, AdmissionScope
from podfit.profile.match import Match, MatchTarget
from podfit.profile.model import Override, Profile
from podfit.sources.base import BundleCache, Rendering, RuntimeWorkload, Source
from podfit.sources.capabilities import read_charts
from podfit.sources.chart import ChartSource
from podfit.sources.kinds import open_source
from podfit.sources.secrets import hiding_secrets_of


class Bundles:
    """Every command reaches a profile's bundles through this.

    A bundle may fail to render, for example because a required value is not known yet. That is an
    error only for a caller that needs the bundle, so `podfit policy` can work where `generate`
    cannot. One that cannot even be found is always an error, as its exemptions are unknown.
    """

    def __init__(
        self,
        profile: Profile,
        cache: BundleCache | None = None,
        more_namespaces: Iterable[str] = (),
    ) -> None:
        self.profile = profile
        # What the user asks admission to cover, in the profile and on the command line.
        self.listed_scope = profile.admission_config.scope.including(more_namespaces)
        self.cache = cache or BundleCache()
        self.sources: list[Source] = []
        self._failures: dict[str, Problems] = {name: Problems() for name in profile.bundles}
        problems = Problems()
        for config in profile.bundles.values():
            # What these two kinds of source yield depends on which files their folder has.
            for folder in filter(None, (config.path, config.manifests)):
                note_path(folder.as_file_path())
            with problems.gathering():
                self.sources.append(open_source(profile, config, self.cache))
        if problems:
            # One run should report every error.
            with problems.gathering():
                self.check_values()
        problems.raise_any()

        self.exemptions: list[Override] = []
        for source in self.sources:
            self.exemptions += source.exemptions
        # The exemptions come first, so that a user's own override can undo one.
        self.with_exemptions = profile.with_overrides([*self.exemptions, *profile.overrides])

    def check_values(self) -> None:
        """Raises what is wrong with the bundles' values, without rendering any."""
        problems = Problems()
        for source in self.sources:
            with problems.gathering():
                source.check_values()
        problems.raise_any()

    def render(self, needed: Iterable[Source] | None = None) -> list[Part]:
        """The `parts` of these bundles, or of them all. Raises one error if any has failed."""
        names = [source.name for source in (self.sources if needed is None else needed)]
        if not names:
            return []
        parts = self.parts
        problems = Problems()
        for name in names:
            problems += self._failures[name]
        problems.raise_any()
        return [part for part in parts if part.bundle in names]

    @cached_property
    def parts(self) -> list[Part]:
        """Reads each bundle, surveys each role's cluster, and applies the profile.

        A bundle that fails is left out. `render` raises its problems, and `failed` names it.
        """
        profiles = {role: self._profile_for(role) for role in self._roles}
        renderings = self._read(profiles)

        surveys = {}
        for role in self._roles:
            in_role = [rendering for rendering in renderings if rendering.role == role]
            _share_scopes(in_role)
            surveys[role] = survey(in_role)

        # A report prints no YAML, so it drops the sources' text. Flux's marks alone depend on it.
        if not self.cache.keeps_layout and self.profile.tree.plain("gitops", "tool") != "flux":
            for rendering in renderings:
                rendering.objects = [_without_text(item) for item in rendering.objects]

        parts = []
        for rendering in renderings:
            role = rendering.role
            with self._failures[rendering.bundle].gathering():
                parts.append(apply_profile(profiles[role], rendering, surveys[role]))
        parts = [part for part in parts if not self._failures[part.bundle]]
        self._keep_renderings(parts)
        return parts

    def _keep_renderings(self, parts: list[Part]) -> None:
        """Only now is it known whether a rendering has a secret, and whether the tree holds it."""
        sources = {source.name: source for source in self.sources}
        for part in parts:
            source = sources[part.bundle]
            if isinstance(source, ChartSource) and not part.leaks:
                source.keep([item.obj for item in part.objects])

    @property
    def failed(self) -> list[str]:
        """The names of the bundles that `parts` had to leave out."""
        return [name for name, problems in self._failures.items() if problems]

    def _read(self, profiles: dict[str, Profile]) -> list[Rendering]:
        """Charts are read last, since they ask which CRDs the other bundles bring."""
        renderings = []
        charts = []
        for source in self.sources:
            problems = self._failures[source.name]
            with problems.gathering():
                source.check_values()
                if isinstance(source, ChartSource):
                    charts.append(source)
                    continue
                for role in source.roles:
                    with problems.gathering(), hiding_secrets_of(source):
                        renderings.append(source.read(role, profiles[role]))

        for role, profile in profiles.items():
            its_charts = [chart for chart in charts if role in chart.roles]
            others = [rendering for rendering in renderings if rendering.role == role]
            for name, outcome in read_charts(its_charts, others, profile).items():
                if isinstance(outcome, PodfitError):
                    self._failures[name] += outcome.problems
                else:
                    renderings.append(outcome)
        names = list(self.profile.bundles)
        return sorted(renderings, key=lambda rendering: names.index(rendering.bundle))

    def _profile_for(self, role: str) -> Profile:
        """The engine need not warn of what the admission in this role's cluster will do."""
        profile = copy(self.with_exemptions)
        profile.admission = self.admission_scopes.get(role, AdmissionScope())
        return profile

    @cached_property
    def _roles(self) -> set[str]:
        roles = set()
        for source in self.sources:
            roles.update(source.roles)
        return roles

    @cached_property
    def runtime_workloads(self) -> list[RuntimeWorkload]:
        """Raises if a declaration needs a value that is wrong or missing."""
        workloads: list[RuntimeWorkload] = []
        for source in self.sources:
            workloads += source.runtime_workloads
        return workloads

    @cached_property
    def known_runtime_workloads(self) -> list[RuntimeWorkload]:
        """As `runtime_workloads`, without those of a bundle whose declarations fail."""
        workloads: list[RuntimeWorkload] = []
        for source in self.sources:
            with suppress(PodfitError):
                workloads += source.runtime_workloads
        return workloads

    def declaration(self, target: MatchTarget) -> RuntimeWorkload | None:
        """The run-time workload that a bundle declares for this object, if any does."""
        for workload in self.known_runtime_workloads:
            if workload.describes(target):
                return workload
        return None

    @property
    def role_of_listed_namespaces(self) -> str:
        """They are in the agent's cluster, unless the profile has nothing but control planes."""
        return "control-plane" if self._roles == {"control-plane"} else "agent"

    @cached_property
    def admission_scopes(self) -> dict[str, AdmissionScope]:
        """What admission covers in each role's cluster. A scope is empty where it covers nothing.

        First comes what the user lists, in that order. The namespaces of the bundles' run-time
        workloads follow by name, apart from kube-system.
        """
        config = self.profile.admission_config
        listed = self.listed_scope._replace(in_output=True)
        nothing = listed._replace(namespaces=(), selector=None)
        workloads_by_role: dict[str, list[RuntimeWorkload]] = {self.role_of_listed_namespaces: []}
        for workload in self.known_runtime_workloads:
            workloads_by_role.setdefault(workload.role, []).append(workload)

        scopes = {}
        for role, workloads in workloads_by_role.items():
            scope = listed if role == self.role_of_listed_namespaces else nothing
            is_optional = scope.is_empty and all(workload.optional for workload in workloads)
            if config.mode == "none" or (is_optional and self.profile.has_no_default_admission):
                scopes[role] = nothing
                continue
            declared = {workload.namespace for workload in workloads}
            if SYSTEM_NAMESPACE not in listed.namespaces:
                declared.discard(SYSTEM_NAMESPACE)
            scopes[role] = scope.including(sorted(declared))
        return scopes

    @cached_property
    def needed_by_admission(self) -> list[Source]:
        """The bundles that an override or an exemption picks by `bundle` or by `role`."""
        matches = [override.match for override in self.with_exemptions.overrides]
        return [
            source for source in self.sources if any(_picks(match, source) for match in matches)
        ]

    @cached_property
    def for_admission(self) -> Profile:
        """The profile as admission applies it, with the bundles' exemptions.

        A Pod does not say which bundle or role it belongs to. So each match on those becomes
        matches on the kinds, names and namespaces of that bundle's workloads.
        """
        parts = self.render(self.needed_by_admission)
        declared = []
        for source in self.needed_by_admission:
            declared += [workload.target for workload in source.runtime_workloads]
        rendered = []
        for part in parts:
            for target in part.workloads(self.profile):
                if target.namespace and target not in declared:
                    # It is known by its name, whatever labels its Pods come to have.
                    rendered.append(target._replace(labels=None))
        return admission_profile(self.profile, self.exemptions, [*declared, *rendered])

    def origin(self, target: MatchTarget) -> tuple[str | None, str | None]:
        """The bundle and role of an object in a file or a cluster, if any match depends on them.

        Raises if a match depends on a bundle that cannot be rendered. To guess instead would lose
        an exemption or an override in silence.
        """
        is_needed = False
        for matcher in self.with_exemptions.matchers:
            for source in self.sources:
                if not _picks(matcher.match, source) or not _may_hold(matcher.match, target):
                    continue
                is_needed = True
                try:
                    self.render([source])
                except PodfitError as failure:
                    message = f"this match applies only to what the bundle {source.name} renders"
                    hint = "so the bundle must render before these files can be judged"
                    cause = Problem(message, matcher.node.at, hint)
                    raise PodfitError(*failure.problems, cause) from None
        if not is_needed:
            return None, None
        rendered = self._targets_by_name.get((target.kind, target.name, target.namespace))
        known = rendered or self.declaration(target)
        return (known.bundle, known.role) if known else (None, None)

    @cached_property
    def _targets_by_name(self) -> dict[tuple[str, str, str | None], MatchTarget]:
        targets = targets_of(self.parts)
        return {(target.kind, target.name, target.namespace): target for target in targets}


def targets_of(parts: Sequence[Part]) -> list[MatchTarget]:
    """All that a `match` was held against in these parts."""
    targets = []
    for part in parts:
        targets += part.targets
    return targets


def _without_text(item: InputObject) -> InputObject:
    return InputObject(item.obj, item.locate, is_encrypted=item.is_encrypted)


def _share_scopes(renderings: Sequence[Rendering]) -> None:
    """Tells each rendering of a role which custom kinds have no namespace, by any one's CRDs."""
    kinds = set()
    for rendering in renderings:
        for item in rendering.objects:
            if kind := cluster_scoped_kind(item.obj):
                kinds.add(kind)
    for rendering in renderings:
        rendering.cluster_scoped_kinds = kinds


def _picks(match: Match, source: Source) -> bool:
    """Whether a match has a `bundle` or a `role`, and they fit one of this source's roles."""
    globs = {key: value for key, value in match.globs.items() if key in ("bundle", "role")}
    if not globs:
        return False
    origin_match = Match(globs, {})
    return any(
        origin_match.holds(MatchTarget("", "", bundle=source.name, role=role))
        for role in source.roles
    )


def _may_hold(match: Match, target: MatchTarget) -> bool:
    """Whether the match would hold for the object or a container of it, given the right bundle."""
    rest = match.without("bundle", "role", "container")
    if target.namespace is None:
        # A match that fails only for want of a namespace gets a warning, so it still counts.
        rest = rest.without("namespace")
    return rest.holds(target)
