"""Every change to a container's `env`, as CEL. The Python twins are env.py and variables.py.

Several settings write variables, and each must see the work of those before it. So each is a step
from one env list to the next, and a single operation writes the last list.

CEL names in scope, in a step:

    c         the container
    env       its env list, as the step before left it
    names     the names in `env`
    wanted    the entries that this step sets, and `wantedNames` their names
    kept      `env`, with the wanted entries that it already names put in place
    fresh     the wanted entries that `env` lacks
    values    the values of `kept`, as one string
"""

from collections.abc import Callable, Iterator
from copy import copy
from functools import partial

from podfit.cel.program import CONTAINERS, Program
from podfit.cel.syntax import all_of, either, joined, let, literal, negated, when
from podfit.kube.inventory import Inventory
from podfit.profile.admission import AdmissionScope
from podfit.profile.match import MatchTarget
from podfit.profile.model import Profile
from podfit.profile.settings import Settings
from podfit.settings.base import Context, Edit, ObjectSites, Pod
from podfit.settings.env import apply_env, env_variables
from podfit.settings.proxy import ADDRESS_FIELDS, HOST_LISTS, NO_PROXY_NEEDS, apply_proxy
from podfit.settings.proxy_cel import FIELD_PATH, proxy_variables
from podfit.settings.registry_cel import env_images
from podfit.settings.trust import apply_trust
from podfit.settings.trust_cel import gets_trust, trust_variables
from podfit.settings.variables import REFERENCE, needed_by
from podfit.yamlio.tree import JsonObject, list_at, put_all

_OWN_ENV = "c.spec.?env.orValue([])"
_UNCHANGED = "env"

# A wanted entry replaces the first entry of its name, and later ones of that name are dropped.
_KEPT = """names.exists(n, n in wantedNames)
? env.transformList(j, e, !(e.name in wantedNames) || names.indexOf(e.name) == j,
  e.name in wantedNames ? wanted[wantedNames.indexOf(e.name)] : e)
: env"""
# One search of all the values costs the server far less than one search of each. They are joined
# by NUL, which no environment variable can hold.
_VALUES = 'kept.map(e, string(e.?value.orValue(""))).join("\\u0000")'
# Whether a kept entry says `$(NAME)` of a fresh one. If none does, the fresh ones simply go last.
_IS_REFERRED_TO = 'values.contains("$(") && fresh.exists(v, values.contains("$(" + v.name + ")"))'

# The next five are the twin of `insert_positions`. The first four have an item per fresh entry.
# `firstUses`: the index of the first kept entry that refers to it, found by counting the NULs.
_FIRST_USES = """fresh.map(v, values.indexOf("$(" + v.name + ")"))
.map(at, at < 0 ? kept.size() : values.substring(0, at).split("\\u0000").size() - 1)"""
# `lastNeeds`: the index just after the last kept entry that it refers to, or 0.
_LAST_NEEDS = f"""fresh.map(v, int(([0] + string(v.?value.orValue("")).findAll({literal(REFERENCE)})
.map(r, keptNames.lastIndexOf(r.substring(2, r.size() - 1)) + 1)).max()))"""
# `positions`: the kept entry that it goes before. That is its first user, unless something that it
# refers to stands later. `needs` carries both bounds along chains of fresh entries.
_POSITIONS = """fresh.map(v, [
int(fresh.transformList(k, u, u.name == v.name || v.name in needs[?u.name].orValue([]),
  firstUses[k]).min()),
int(fresh.transformList(k, u, u.name == v.name || u.name in needs[?v.name].orValue([]),
  lastNeeds[k]).max())].max())"""
# `indexes`: its index in the result, which is its position plus the fresh entries ahead of it.
_INDEXES = """positions.transformList(k, p,
  p + positions.transformList(m, q, q < p || (q == p && m < k), m).size())"""
# The result: each fresh entry at its index, and the kept ones between them.
_INTERLEAVED = """(kept + fresh).transformList(j, e,
  j in indexes ? fresh[indexes.indexOf(j)] : kept[j - indexes.filter(x, x < j).size()])"""


def env_operations(program: Program) -> Iterator[str]:
    """The operation that replaces the `env` of each container in which a step changed it."""
    cluster = program.profile.cluster

    def proxy_entries(settings: Settings) -> str:
        return proxy_variables(settings, cluster)

    def trust_entries(settings: Settings) -> str:
        return trust_variables(settings, program.profile)

    # These run in the order of the Python rules, which `settings/order.py` explains.
    steps = {
        "extended": _env_setting_step(program, extended=True),
        "proxy": _step(program, ("proxy", "env"), proxy_entries, _proxy_needs),
        "trust": _step(program, ("trust", "env"), trust_entries),
        "other": _env_setting_step(program, extended=False),
    }
    latest = _OWN_ENV
    for name, step in steps.items():
        latest = _after(program, name, step, latest)
    # Most containers have nothing to merge. The server skips the steps if no container needs them.
    if entries := _entries_for_an_empty_env(program.profile):
        latest = _after(program, "settings", _shortcut(program, entries, latest), _OWN_ENV)
    latest = _after(program, "images", program.choose(("registry", "env"), env_images), latest)
    if latest != _OWN_ENV:
        operation = f'JSONPatch{{op: "add", path: c.at + "/env", value: {latest}}}'
        yield f"{CONTAINERS}.transformList(i, c, {latest} != {_OWN_ENV}, {operation})"


def _after(program: Program, name: str, step: str, before: str) -> str:
    """A step's result. It is a variable with an env list for each container, which `i` indexes."""
    if step == _UNCHANGED:
        return before
    next_env = let(f"dyn({step})", env=f"dyn({before})")
    return program.define(f"{name}Env", f"{CONTAINERS}.transformList(i, c, {next_env})") + "[i]"


def _entries_for_an_empty_env(profile: Profile) -> list[JsonObject]:
    """What the Python rules give a container that has no variable and matches no override."""
    profile = copy(profile.with_overrides([]))
    profile.admission = AdmissionScope()
    context = Context(profile, Inventory.of(), at_admission=True)
    obj: JsonObject = {"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [{"name": "c"}]}}
    [site] = sites = profile.pod_finder.find(obj)
    first, last = (partial(apply_env, extended=extended) for extended in (True, False))
    for rule in (first, apply_proxy, apply_trust, last):
        pod = Pod.of(obj, site, ObjectSites(sites, {}), MatchTarget("Pod", ""), context)
        obj = put_all(obj, [outcome for outcome in rule(pod) if isinstance(outcome, Edit)])
    return list(list_at(obj, "spec", "containers", 0, "env"))


def _shortcut(program: Program, entries: list[JsonObject], after_the_steps: str) -> str:
    """The container's `env`, where the steps would only put these entries last, or find them there.

    The server runs a policy again once it has changed a Pod, so the second case is as common.
    """
    names = literal(sorted({*HOST_LISTS, *(entry["name"] for entry in entries)}))
    has_address = f"{FIELD_PATH} in {literal(list(ADDRESS_FIELDS))}"
    matters = f'e.name in {names} || (has(e.value) ? e.value.contains("$(") : {has_address})'
    usual = program.define("usualEntries", f"dyn({literal(entries)})")
    settings = program.profile.settings_under(())
    gets_all = gets_trust(settings, program.profile) if settings.trust else "true"
    is_new = all_of("mattering.size() == 0", gets_all)
    if_not_new = either(f"mattering == {usual}", "env", after_the_steps)
    quick = let(either(is_new, f"env + {usual}", if_not_new), mattering=f"env.filter(e, {matters})")
    is_overridden = program.is_overridden(("proxy", "trust", "env"))
    return either(all_of(negated(is_overridden), "!has(c.spec.envFrom)"), quick, after_the_steps)


def _env_setting_step(program: Program, extended: bool) -> str:
    """The step for one of the two halves of the `env` setting, as `apply_env` divides it."""

    def wanted_of(settings: Settings) -> str:
        entries = []
        for variable in env_variables(settings, extended):
            own_wins = "false"
            if variable.setting.is_default:
                own_wins = f"{literal(variable.name)} in names"
            entries.append(when(negated(own_wins), literal(variable.entry)))
        return joined(entries)

    def needs_of(settings: Settings) -> str:
        needs = {}
        for name, needed in needed_by(env_variables(settings, extended)).items():
            if needed:
                needs[name] = sorted(needed)
        return f"dyn({literal(needs)})"

    return _step(program, ("env",), wanted_of, needs_of)


def _proxy_needs(_settings: Settings) -> str:
    needs = {name: sorted(needed) for name, needed in NO_PROXY_NEEDS.items()}
    return f"dyn({literal(needs)})"


def _no_needs(_settings: Settings) -> str:
    return "dyn({})"


def _step(
    program: Program,
    keys: tuple[str, ...],
    wanted_of: Callable[[Settings], str],
    needs_of: Callable[[Settings], str] = _no_needs,
) -> str:
    """`env` with the wanted entries set, as `set_variables` sets them.

    `wanted_of` gives the list of entries. `needs_of` gives a map from an entry's name to the other
    wanted entries that it refers to.
    """
    wanted = program.choose(keys, wanted_of)
    if wanted == "[]":
        return _UNCHANGED
    interleaved = let(
        _INTERLEAVED,
        needs=program.choose(keys, needs_of),
        keptNames="kept.map(e, string(e.name))",
        firstUses=_FIRST_USES,
        lastNeeds=_LAST_NEEDS,
        positions=_POSITIONS,
        indexes=_INDEXES,
    )
    return let(
        either(_IS_REFERRED_TO, interleaved, "kept + fresh"),
        names="env.map(e, string(e.name))",
        wanted=wanted,
        wantedNames="wanted.map(v, string(v.name))",
        kept=_KEPT,
        fresh="wanted.filter(v, !(v.name in names))",
        values=_VALUES,
    )
