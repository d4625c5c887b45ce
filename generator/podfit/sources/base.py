"""What every kind of bundle has: its declarations, and the objects that it yields."""

import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import Any, NamedTuple, TypeVar, cast

from podfit.cache.digests import path_digest
from podfit.cache.inputs import Inputs, recording, replay, stat_of
from podfit.diagnostics import Location, Notice
from podfit.engine.manifests import InputObject
from podfit.kube.objects import ObjectId, group_kind, is_cluster_scoped
from podfit.profile.bundles import BundleConfig
from podfit.profile.match import Match, MatchTarget
from podfit.profile.model import Override, Profile
from podfit.programs.run import RunFolder
from podfit.yamlio.tree import JsonObject, get, put

T = TypeVar("T")
# podfit's own admission objects are filed as if they were a bundle of this name.
ADMISSION = "admission"
# A rendered tree uses these names itself, so no bundle can have one.
RESERVED_NAMES = (ADMISSION, "extras")
# A fleet in which each cluster has values of its own must not keep every rendering in memory.
_RECENT_RESULTS = 32


class RuntimeWorkload(NamedTuple):
    """A workload that a system creates in the cluster, so that only admission can reach it.

    `name` may be a glob. `labels` and `containers` are those that the bundle knows of, and the
    real workload may have others. If it is `optional`, a cluster that is too old for the default
    admission mode gets a note, where another workload would get an error.
    """

    bundle: str
    role: str
    kind: str
    namespace: str
    name: str
    labels: JsonObject
    containers: list[str]
    created_by: str
    optional: bool = False

    def describes(self, target: MatchTarget) -> bool:
        """Whether a workload in a file or a cluster is this one."""
        globs = {"kind": [self.kind], "name": [self.name], "namespace": [self.namespace]}
        return Match(globs, self.labels).holds(target)

    @property
    def target(self) -> MatchTarget:
        return MatchTarget(
            self.kind, self.name, self.namespace, None, self.bundle, self.role, self.labels
        )


class RequiredSecret(NamedTuple):
    """A Secret that a role needs and does not render, so the user has to create it."""

    role: str
    namespace: str
    name: str
    keys: list[str]


class BootstrapField(NamedTuple):
    """A field of a rendered object whose change makes a controller replace machines."""

    kind: str
    name: str
    path: str

    def belongs_to(self, identity: ObjectId) -> bool:
        return (self.kind, self.name) == (identity.kind, identity.name)


class Extra(NamedTuple):
    """A file that is not for the API server: a text, or else YAML documents."""

    name: str
    content: str | list[InputObject]


class Rendering:
    """What one role of one bundle yields, before the profile is applied.

    `namespace` is that of the objects which name none. `at` is the line of the profile that brings
    the objects in, and is None for podfit's own. With `is_program_output` the objects are in no
    file, so a fault in one is reported at that line too.
    """

    def __init__(
        self,
        bundle: str,
        role: str,
        version: str,
        objects: Sequence[InputObject] = (),
        namespace: str | None = None,
        at: Location | None = None,
        is_program_output: bool = False,
    ) -> None:
        self.bundle = bundle
        self.role = role
        self.version = version
        self.objects = objects
        self.namespace = namespace
        self.at = at
        self.is_program_output = is_program_output
        # The custom kinds, by group, whose CRDs in this role's bundles give them no namespace.
        self.cluster_scoped_kinds: Collection[tuple[str, str]] = ()
        self.extras: list[Extra] = []
        self.notices: list[Notice] = []

    def origin(self, _: MatchTarget) -> tuple[str, str]:
        """Tells a Transformer that every object it sees belongs to this bundle and role."""
        return self.bundle, self.role

    def namespace_for(self, obj: JsonObject) -> str | None:
        """The namespace that the object gets if it names none."""
        return None if group_kind(obj) in self.cluster_scoped_kinds else self.namespace

    def objects_in_cluster(self) -> list[JsonObject]:
        """The objects for the survey of the role's cluster, each in its namespace."""
        return [with_namespace(item.obj, self.namespace_for(item.obj)) for item in self.objects]

    def is_from_user(self, text: str) -> bool:
        """Whether this text of a Secret is the user's, or holds something that the user wrote."""
        return False

    def finish(self, objects: list[JsonObject]) -> list[JsonObject]:
        """Given `self.objects` with the profile applied, returns them as they are to be written.

        A subclass does here what depends on the profile's edits, such as filling in a checksum.
        It may add to `notices`.
        """
        return objects


class BundleCache:
    """Work that the profiles of one run share in memory, such as a bundle's compiled templates.

    A forked worker has its own copy of the results in memory, but shares `run_folder`. Each result
    is kept with the inputs that were read for it, since they count for every profile that uses it.

    A run that writes no YAML can turn off `keeps_layout`, and so spare editing the sources' text.
    """

    def __init__(self, keeps_layout: bool = True) -> None:
        self.keeps_layout = keeps_layout
        self._results: dict[Hashable, tuple[Any, Inputs]] = {}
        self._recent_results: dict[Hashable, tuple[Any, Inputs]] = {}
        self._digests: dict[str, tuple[str, str | None]] = {}
        self.run_folder = RunFolder()
        weakref.finalize(self, self.run_folder.remove)

    def once(self, make: Callable[..., T], *arguments: Hashable) -> T:
        """Returns `make(*arguments)`, and calls it only the first time. A failure is not kept."""
        key = (make, arguments)
        if key not in self._results:
            self._results[key] = _recorded(make, *arguments)
        result, inputs = self._results[key]
        replay(inputs.items())
        return cast(T, result)

    def recent(self, key: Hashable, make: Callable[[], T]) -> T:
        """As `once`, for large results: only those that were last asked for are kept."""
        results = self._recent_results
        results[key] = results.pop(key) if key in results else _recorded(make)
        if len(results) > _RECENT_RESULTS:
            del results[next(iter(results))]
        result, inputs = results[key]
        replay(inputs.items())
        return cast(T, result)

    def digest_of(self, path: str, state: str | None = None) -> str | None:
        """The `path_digest`, which is taken once. None if the path's `stat_of` was not `state`."""
        if path not in self._digests:
            self._digests[path] = stat_of(path), path_digest(path)
        state_then, digest = self._digests[path]
        return digest if state in (None, state_then) else None

    def is_unchanged(self, path: str) -> bool:
        """Whether `digest_of` is still true."""
        return self.digest_of(path, stat_of(path)) is not None


def _recorded(make: Callable[..., T], *arguments: Hashable) -> tuple[T, Inputs]:
    with recording() as inputs:
        return make(*arguments), inputs


class Source(ABC):
    """Where the objects of one `bundles:` entry come from. A source never applies the profile.

    It has two halves, so that a command pays only for the half that it needs:

    - Declarations are the attributes and properties below. Reading one never renders. It fails
      on a bad value in the profile only if the declaration is computed from the values.
      `namespace`, `roles` and `exemptions` never are, so reading them cannot fail.
    - Objects come from `read`, which may be slow and needs every value to be right.

    To add a kind of source, subclass this in a file of its own, and list it in
    `kinds.SOURCE_KINDS`. Bad input raises PodfitError, at its line in the profile.
    """

    def __init__(self, profile: Profile, config: BundleConfig, cache: BundleCache) -> None:
        self.profile = profile
        self.config = config
        self.cache = cache
        self.name = config.name
        # The namespace of the objects that name none.
        self.namespace = config.namespace
        self.roles = (config.roles or ["agent"])[:1]

    @property
    def exemptions(self) -> Sequence[Override]:
        """Overrides for settings that would break a workload. Each matches this bundle only."""
        return ()

    @property
    def runtime_workloads(self) -> Sequence[RuntimeWorkload]:
        """Those that the profile's entry declares. A subclass adds the bundle's own."""
        default_role = "agent" if "agent" in self.roles or not self.roles else self.roles[0]
        workloads = []
        for declared in self.config.runtime_workloads:
            workload = RuntimeWorkload(
                bundle=self.name,
                role=declared.role or default_role,
                kind=declared.kind,
                # `open_source` refuses a workload that has neither namespace.
                namespace=str(declared.namespace or self.namespace),
                name=declared.name,
                labels=declared.labels,
                containers=declared.containers,
                created_by=declared.created_by or self.name,
            )
            if workload.role in self.roles:
                workloads.append(workload)
        return workloads

    @property
    def secrets(self) -> Sequence[RequiredSecret]:
        return ()

    @property
    def bootstrap_fields(self) -> Sequence[BootstrapField]:
        return ()

    @property
    def images(self) -> dict[str, str]:
        """Image references by name, among them those that no rendered object shows."""
        return {}

    def check_values(self) -> None:
        """Raises what is wrong with the entry's values, as far as that shows without rendering."""
        return

    @abstractmethod
    def read(self, role: str, profile: Profile) -> Rendering:
        """The objects of one of `roles`. The same entry always gives the same bytes.

        `profile` is the one that will be applied to them, for a template that asks what a Pod
        would get. `check_values` has passed. One error holds every problem that was found.
        """


def with_namespace(obj: JsonObject, namespace: str | None) -> JsonObject:
    """The object in this namespace, unless it names one or its built-in kind has none."""
    if not namespace or is_cluster_scoped(obj) or get(obj, "metadata", "namespace"):
        return obj
    return dict(put(obj, ("metadata", "namespace"), namespace))
