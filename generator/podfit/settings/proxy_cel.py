"""The `proxy` setting, as CEL. The Python twins are proxy.py and java.py.

This builds the list of wanted env entries, which env_cel.py then writes. CEL names in scope:
`env` is the container's env list, `names` holds its names, and `bypass` is the finished list of
NO_PROXY entries. `hasOwn` says that the container may have entries of its own, and `addresses`
refer to its node and its Pod. A policy sees only the Pod, so it adds no Service names.
"""

from collections.abc import Iterator

from podfit.cel.program import Program
from podfit.cel.syntax import (
    Field,
    all_of,
    any_of,
    either,
    has,
    joined,
    let,
    literal,
    negated,
    record,
    set_fields,
    value_or,
    when,
)
from podfit.profile.settings import Cluster, Proxy, Settings
from podfit.settings import probes
from podfit.settings.java import (
    BARE_IPV6,
    BYPASS_PROPERTY,
    DOMAIN,
    IPV4_RANGE,
    JAVA_HOST,
    NAMES_THE_BYPASS,
    NOT_FOR_JAVA,
    OPTION,
    WITH_PORT,
    JavaProxy,
    java_bypass,
    java_proxies,
)
from podfit.settings.proxy import (
    ADDRESS_FIELDS,
    EVERY_HOST,
    HOST_LISTS,
    NO_PROXY_ECHOES,
    NODE_SWITCH,
    sets_node_switch,
    standard_no_proxy,
    url_variables,
)
from podfit.settings.variables import NO_PROXY_NAMES, saved_reference
from podfit.settings.variables_cel import (
    OPTIONS_VARIABLE,
    last_own_value,
    may_inherit,
    own_values,
    saved_entries,
    with_value_from,
)

_HAS_NO_PROXY = " || ".join(f"{literal(name)} in names" for name in NO_PROXY_NAMES)
FIELD_PATH = 'e.?valueFrom.?fieldRef.?fieldPath.orValue("")'
_REFERS_TO_HOSTS = f"[$][(](?:{'|'.join(HOST_LISTS)})[)]"
# The twin of `_needs_the_hosts`.
_NEEDS_THE_HOSTS = (
    f'e.name in {literal(HOST_LISTS)} || e.?value.orValue("").matches({literal(_REFERS_TO_HOSTS)})'
)
_HAS_BOTH_SPELLINGS = " && ".join(f"{literal(name)} in names" for name in NO_PROXY_NAMES)
# The entries of both spellings, without references from one to the other, as in `_own_no_proxy`.
_OWN_BYPASS = f"""(upper + lower).filter(x,
!(x in {literal(NO_PROXY_ECHOES)} && {_HAS_BOTH_SPELLINGS}) || (x in upper && x in lower)
|| (has(c.spec.envFrom) && x in (x == {literal(NO_PROXY_ECHOES[0])} ? upper : lower)))"""
_PLAIN_SUFFIXES = 'own.map(x, x.startsWith("*."), x.substring(1))'

# The twin of `_range_patterns`, for the entry `x`. CEL has no `range`, so offsets are listed.
_RANGE_PATTERNS = let(
    f"{list(range(128))}.map(k, k < count, "
    'head + string(first + k) + (last < 3 ? ".*" : "")).join("|")',
    numbers='x.findAll("[0-9]+").map(n, int(n))',
    last="(numbers[4] - 1) / 8",
    count="[128, 64, 32, 16, 8, 4, 2, 1][(numbers[4] - 1) % 8]",
    first="numbers[last] / count * count",
    head='numbers.transformList(k, n, k < last, string(n) + ".").join("")',
)
_HOST_PATTERNS = let(
    f'host.startsWith(".") ? "*" + host : '
    f'host.matches({literal(DOMAIN)}) && host != "localhost" ? host + "|*." + host : host',
    host=f"x.substring(0, x.size() - x.find({literal(WITH_PORT)}).size())",
)
# The twin of `java_hosts`. It joins the patterns of the entry `x` with `|`.
_JAVA_HOSTS = f"""x.matches({literal(IPV4_RANGE)}) ? {_RANGE_PATTERNS}
: x.matches({literal(NOT_FOR_JAVA)}) ? ""
: x.matches({literal(BARE_IPV6)}) ? "[" + x + "]"
: {_HOST_PATTERNS}"""


def proxy_variables(settings: Settings, cluster: Cluster) -> str:
    """The list of proxy entries that the container should have."""
    proxy = settings.proxy
    if not proxy:
        return "[]"

    entries = []
    for name, url in proxy.urls.items():
        own_wins = "false"
        if url.setting.is_default:
            own_wins = f"names.exists(n, n in {literal([name, name.lower()])})"
        for variable in url_variables(url, settings):
            entries.append(when(negated(own_wins), literal(variable.entry)))

    # A variable that the profile names under `env` wins over the one that `proxy` makes.
    fixed = settings.fixed_env
    saved = joined(saved_entries(name) for name in NO_PROXY_NAMES if name not in fixed)
    entries.append("found.map(a, a.isCopy, a.entry)")
    entries.append(either("hasOwn", saved, "[]"))
    for name in NO_PROXY_NAMES:
        entry = record(name=literal(name), value='bypass.join(",")')
        entries.append(when("true", literal(fixed[name].entry) if name in fixed else entry))

    standard = standard_no_proxy(proxy, cluster)
    if proxy.java:
        entries.append(_java_entry(proxy, standard))
    if sets_node_switch(settings):
        switch = literal({"name": NODE_SWITCH, "value": "1"})
        entries.append(when(f"!({literal(NODE_SWITCH)} in names)", switch))
    return let(
        joined(entries),
        hasOwn=f"has(c.spec.envFrom) || {_HAS_NO_PROXY}",
        found=_own_addresses(settings),
        addresses='found.map(a, "$(" + string(a.entry.name) + ")")',
        bypass=_bypass_list(standard, settings),
    )


def _own_addresses(settings: Settings) -> str:
    """For each address that the container has: the `entry` to refer to, and whether it `isCopy`."""
    field_of = FIELD_PATH
    if settings.env:
        profiles_names = literal([variable.name for variable in settings.env])
        field_of = either(f"e.name in {profiles_names}", '""', FIELD_PATH)
    copy = record(
        name=f"{literal(ADDRESS_FIELDS)}[f]", valueFrom=record(fieldRef=record(fieldPath="f"))
    )
    address = let(
        record(isCopy="isLate", entry=f"isLate ? dyn({copy}) : dyn(env[at])"),
        at="fields.indexOf(f)",
        isLate=f"env.transformList(j, e, j <= at && ({_NEEDS_THE_HOSTS}), j).size() > 0",
    )
    addresses = let(
        f"{literal(list(ADDRESS_FIELDS))}.map(f, f in fields, {address})",
        fields=f"env.map(e, string({field_of}))",
    )
    return either("env.exists(e, has(e.valueFrom))", addresses, "[]")


def _bypass_list(standard: list[str], settings: Settings) -> str:
    """`bypass`: the container's own NO_PROXY entries, and then the standard ones."""
    if standard == [EVERY_HOST]:
        return literal(standard)
    added = f"{literal(standard)} + addresses"
    merged = _distinct(f"own + {_PLAIN_SUFFIXES} + {added}")
    with_own = let(
        either(f"{literal(EVERY_HOST)} in own", literal([EVERY_HOST]), merged),
        upper=_own_entries("NO_PROXY", settings),
        lower=_own_entries("no_proxy", settings),
        own=_OWN_BYPASS,
    )
    return either("hasOwn", with_own, added)


def _own_entries(name: str, settings: Settings) -> str:
    """The entries in the container's own variable: the runs of text between commas and spaces."""
    entries = f'{own_values(literal(name))}.join(",").findAll("[^,\\\\s]+")'
    if name in settings.fixed_env:
        return entries
    saved = f"{with_value_from(literal(name))}.map(e, {literal(saved_reference(name))})"
    inherited = either(may_inherit(name), literal([f"$({name})"]), "[]")
    return f"{entries} + {saved} + {inherited}"


def _java_entry(proxy: Proxy, standard: list[str]) -> str:
    """A list of the entry that `java_options` makes, or an empty list if it has a `valueFrom`.

    `options` are those of the container's own JAVA_TOOL_OPTIONS, and `properties` are podfit's.
    """
    properties = []
    for java_proxy in java_proxies(proxy):
        properties.append(either(_own_proxy_stays(java_proxy), "[]", literal(java_proxy.options)))
    is_bypass = f"o.matches({literal(NAMES_THE_BYPASS)})"
    is_replaced = 'properties.exists(p, o.startsWith(p.split("=")[0] + "="))'
    kept_options = f"options.filter(o, !{is_bypass} && !{is_replaced})"

    own_hosts = (
        f'options.map(o, {is_bypass}, o.substring(o.indexOf("=") + 1))'
        f'.join("|").findAll({literal(JAVA_HOST)})'
    )
    translated = f'bypass.map(x, {_JAVA_HOSTS}).join("|").findAll("[^|]+")'
    only_new = ".filter(h, !(h in ownHosts))"
    standard_hosts = java_bypass(standard)
    # Post-rendering has made such a list, and may have left Services out of it for its length.
    is_complete = f"{literal(standard_hosts)}.all(h, h in ownHosts)"
    # Only a container with a NO_PROXY of its own makes the server translate entries.
    known = literal(standard_hosts) + ("" if standard == [EVERY_HOST] else " + addresses")
    missing = either("hasOwn", _distinct(translated + only_new), f"({known}){only_new}")
    new_hosts = either(is_complete, "[]", missing)
    bypass_option = f'{literal(BYPASS_PROPERTY)} + (ownHosts + {new_hosts}).join("|")'

    value = let(
        f'({kept_options} + properties + [{bypass_option}]).join(" ")',
        options=f"{last_own_value('variable')}.findAll({literal(OPTION)})",
        properties=f"dyn({joined(properties)})",
        ownHosts=own_hosts,
    )
    is_readable = f"{with_value_from('variable')}.size() == 0"
    return let(when(is_readable, record(name="variable", value=value)), variable=OPTIONS_VARIABLE)


def probe_operations(program: Program) -> Iterator[str]:
    """The twin of `keep_probes_direct`."""
    runs_a_program = any_of(*(has("c.spec", *path) for path in probes.COMMAND_PATHS))

    def operations(settings: Settings, containers: str) -> str:
        if not settings.proxy or "HTTP_PROXY" not in settings.proxy.urls:
            return ""
        direct = probes.direct_pattern(standard_no_proxy(settings.proxy, program.profile.cluster))
        fields = [Field(path, _direct_command(path, direct)) for path in probes.COMMAND_PATHS]
        return set_fields(f"{containers}.filter(c, {runs_a_program})", fields)

    yield from program.cases(("proxy",), operations)


def _direct_command(path: tuple[str, ...], direct_pattern: str) -> str:
    """A list of the command with `-Y off`, or an empty list if it is to stay."""
    is_wanted = all_of(
        'text.contains("wget")',
        f"text.matches({literal(probes.WGET_CALL)})",
        f"!text.matches({literal(probes.AVOIDS_THE_PROXY)})",
        f"text.findAll({literal(probes.URL_WITH_A_DOMAIN)})"
        f".all(u, u.matches({literal(direct_pattern)}))",
    )
    # CEL cannot replace by a pattern, so the text is cut into the calls and single characters.
    pieces = f"text.findAll({literal(probes.WGET_CALL + '|(?s:.)')})"
    with_option = 'p + ["-Y", "off", ""].join(p.substring(p.size() - 1))'
    between = literal(probes.BETWEEN_WORDS)
    words = f'{pieces}.map(p, p.size() > 1 ? {with_option} : p).join("").split({between})'
    text = f"{value_or([], 'c.spec', *path)}.map(w, string(w)).join({between})"
    return let(when(is_wanted, words), text=text)


def _distinct(items: str) -> str:
    """The list with only the first of each repeated item."""
    return let("items.transformList(j, x, items.indexOf(x) == j, x)", items=items)


def _own_proxy_stays(java_proxy: JavaProxy) -> str:
    return all_of(
        literal(java_proxy.is_default),
        f"!{literal(java_proxy.options)}.all(p, p in options)",
        f"options.exists(o, o.matches({literal(java_proxy.host_pattern)}))",
    )
