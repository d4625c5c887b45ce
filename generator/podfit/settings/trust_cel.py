"""The `trust` setting, as CEL. The Python twin is trust.py.

CEL names in scope: `c` is a container or the pod, `m` is a mount and `v` a volume.
`trust_variables` also reads the container's `env` and its `names`, which env_cel.py binds.
"""

from collections.abc import Iterator

from podfit.cel.program import CONTAINERS, POD, Program
from podfit.cel.syntax import (
    Field,
    all_of,
    either,
    joined,
    let,
    literal,
    negated,
    record,
    set_fields,
    when,
)
from podfit.profile.model import Profile
from podfit.profile.settings import TRUST_FOLDER, TRUST_VOLUME, Release, Settings, Trust
from podfit.settings.java import OPTION, store_option
from podfit.settings.trust import (
    CERT_DIR,
    DESCRIBES_A_STORE,
    MOUNT,
    NAMES_A_STORE,
    NAMES_OUR_STORE,
    PEM_PREFIX,
    SYSTEM_FOLDERS,
    file_variables,
    keeps_own_store,
    served_namespaces,
    trust_volume,
)
from podfit.settings.variables import JAVA_OPTIONS, LAUNCHER_OPTIONS, saved_reference
from podfit.settings.variables_cel import (
    OPTIONS_VARIABLE,
    last_own_value,
    saved_entries,
    with_value_from,
)

_KEYS = ("trust",)
_MOUNTS = "c.spec.?volumeMounts.orValue([])"
_IS_MOUNTED = f"{_MOUNTS}.exists(m, m.mountPath == {literal(TRUST_FOLDER)})"
# Whether the container has no volume other than podfit's at the folder.
_FOLDER_IS_FREE = (
    f"!{_MOUNTS}.exists(m, m.mountPath == {literal(TRUST_FOLDER)}"
    f" && m.name != {literal(TRUST_VOLUME)})"
)
# The container's own SSL_CERT_DIR, or else the system's folders, with podfit's folder added once.
_CERT_DIR_VALUE = let(
    'ours in folders.split(":") ? folders : folders + ":" + ours',
    ours=literal(TRUST_FOLDER),
    own=either(
        f"{with_value_from(literal(CERT_DIR))}.size() > 0",
        literal(saved_reference(CERT_DIR)),
        last_own_value(literal(CERT_DIR)),
    ),
    folders=f'own == "" ? {literal(SYSTEM_FOLDERS)} : own',
)


def trust_operations(program: Program) -> Iterator[str]:
    """The operations that add the mounts and, if any container has the mount, the volume."""
    has_trust = program.choose(_KEYS, lambda settings: _has_trust(settings, program.profile))
    if has_trust == "false":
        return
    gets_mount = all_of(f"({has_trust})", _FOLDER_IS_FREE)
    trusting = program.define("trusting", f"{CONTAINERS}.filter(c, {gets_mount})")
    mounts = when(negated(_IS_MOUNTED), f"{_MOUNTS} + {literal([MOUNT])}")
    yield set_fields(trusting, [Field(("volumeMounts",), mounts)])

    def volume_operations(settings: Settings, pod: str) -> str:
        if not settings.trust:
            return ""
        with_ours = _volumes_with_ours(settings.trust, program.profile.release)
        volumes = when(f"{trusting}.size() > 0", with_ours)
        return set_fields(pod, [Field(("volumes",), volumes)])

    yield from program.cases(_KEYS, volume_operations, POD)


def trust_variables(settings: Settings, profile: Profile) -> str:
    """The list of env entries that point at the certificates. It is empty without the mount."""
    trust = settings.trust
    if not trust:
        return "[]"
    entries_by_name = {variable.name: literal(variable.entry) for variable in file_variables(trust)}
    if trust.is_partial:
        entries_by_name[CERT_DIR] = record(name=literal(CERT_DIR), value=_CERT_DIR_VALUE)

    wanted = []
    for name, entry in entries_by_name.items():
        if name in settings.fixed_env:
            continue
        own_wins = "false"
        if trust.mode.is_default:
            own_wins = f"{literal(name)} in names"
        elif name == CERT_DIR:
            wanted.append(saved_entries(name))
        elif trust.appends:
            own_wins = _names_own_file(name)
        wanted.append(when(negated(own_wins), entry))
    if trust.java_store:
        variables = (JAVA_OPTIONS, LAUNCHER_OPTIONS)
        keeping = [name for name in variables if keeps_own_store(trust, name in settings.fixed_env)]
        wanted.append(_java_entry(trust.java_store.value, keeping))
    return either(gets_trust(settings, profile), joined(wanted), "[]")


def gets_trust(settings: Settings, profile: Profile) -> str:
    """Whether the container `c` gets the mount under these settings."""
    return all_of(_has_trust(settings, profile), _FOLDER_IS_FREE)


def _names_own_file(name: str) -> str:
    """The twin of `_names_own_file`."""
    is_own = let(
        f"{with_value_from(literal(name))}.size() > 0"
        f' || (path != "" && !path.startsWith({literal(TRUST_FOLDER + "/")}))',
        path=last_own_value(literal(name)),
    )
    return all_of(f"{literal(name)} in names", is_own)


def _has_trust(settings: Settings, profile: Profile) -> str:
    if not settings.trust:
        return "false"
    namespaces = served_namespaces(settings.trust, profile.admission)
    if namespaces is None:
        return "true"
    return f"object.metadata.namespace in {literal(namespaces)}" if namespaces else "false"


def _volumes_with_ours(trust: Trust, release: Release | None) -> str:
    """The pod's volumes, with podfit's in place of one of the same name, or else last."""
    volume = trust_volume(trust, release)
    ours = f"dyn({literal(volume)})"
    is_ours = f"v.name == {literal(TRUST_VOLUME)}"
    is_replaced = is_ours
    if trust.config_map is None:
        # The twin of `_has_volume`: the ConfigMaps that a release has brought stay.
        is_replaced += " && !" + let(
            f"sources.size() >= {len(volume['projected']['sources'])}"
            f' && sources[0].?configMap.?name.orValue("").contains({literal(PEM_PREFIX)})',
            sources="v.?projected.?sources.orValue([])",
        )
    replaced = f"own.map(v, {is_replaced} ? {ours} : v)"
    return let(
        either(f"own.exists(v, {is_ours})", replaced, f"own + [{ours}]"),
        own="c.spec.?volumes.orValue([])",
    )


def _java_entry(key: str, keeping: list[str]) -> str:
    """A list of the entry that `java_variable` makes, or an empty list where it makes none.

    In the variables of `keeping`, a store of the container's own wins.
    """
    is_wanted = f"{with_value_from('variable')}.size() == 0"
    if keeping:
        is_wanted = all_of(is_wanted, f"!(hasStore && variable in {literal(keeping)})")
    kept_options = f"options.filter(o, !hasStore || !o.matches({literal(DESCRIBES_A_STORE)}))"
    value = f'({literal([store_option(key)])} + {kept_options}).join(" ")'
    return let(
        when(is_wanted, record(name="variable", value=value)),
        variable=OPTIONS_VARIABLE,
        options=f"{last_own_value('variable')}.findAll({literal(OPTION)})"
        f".filter(o, !o.matches({literal(NAMES_OUR_STORE)}))",
        hasStore=f"options.exists(o, o.matches({literal(NAMES_A_STORE)}))",
    )
