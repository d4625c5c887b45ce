"""The one table in which every setting is declared.

A plain setting puts the profile's value into one field of the pod. Merging, the rule, the CEL,
warnings, hints and `adopt` all follow from its entry here. CONTRIBUTING.md lists what else a new
one needs: its schema, a look at the operators' entries, a case and docs.

Each of the other settings has a hand-written rule in settings/NAME.py, which settings/order.py
lists, and its CEL in settings/NAME_cel.py, which admission/policy.py lists.
"""

from enum import Enum, auto
from typing import NamedTuple

from podfit.codes import Code


class Level(Enum):
    """What a setting changes. An override that matches a container cannot change the pod."""

    POD = auto()
    CONTAINER = auto()


class Merge(Enum):
    """How a plain setting is merged with the pod's own value. A default never replaces one.

    Each kind is written once in settings/plain.py and once in settings/plain_cel.py.
    """

    # One value, which replaces the pod's.
    REPLACE = auto()
    # A mapping. Each key replaces the pod's key of that name, and the pod's other keys stay.
    REPLACE_KEYS = auto()
    # A list. Items that the pod lacks go after its own. A default item is left out if the pod has
    # one with the same first `identity` field or, in a list of strings, any item at all.
    ADD_ITEMS = auto()
    # A list of mappings. An item replaces the pod's item with the same `identity`, unless that one
    # already has all its fields. Otherwise it goes last.
    REPLACE_ITEMS = auto()
    # A list of mappings with two fields: one `identity` field and a list of `members`. The members
    # join those of the pod's item with the same identity.
    JOIN_ITEMS = auto()


class ItemField(NamedTuple):
    """A field that tells the items of a list apart."""

    name: str
    # What Kubernetes takes the field to be where an item leaves it out.
    when_absent: str = ""
    is_number: bool = False


class Conflict(NamedTuple):
    """A field of the pod's spec that blocks a setting, and the warning that says so."""

    field: str
    code: Code
    reason: str


class PlainField(NamedTuple):
    """Where a plain setting goes in the pod, and how. Most need only `path` and `merge`."""

    # The field's path under the pod's `spec`. Its first step is the name that
    # `customResources[].forbid` takes, and the name of the setting's folder under tests/cases/.
    path: tuple[str, ...]
    merge: Merge
    # Whether it can keep a pod off a node. A DaemonSet then gets it only from an override, and
    # never at admission.
    restricts_nodes: bool = False
    conflict: Conflict | None = None
    # For lists of mappings: the fields that make two items the same item.
    identity: tuple[ItemField, ...] = ()
    # For JOIN_ITEMS: the field that holds each item's list.
    members: str = ""
    # For ADD_ITEMS: the most items that the API server takes, and the most characters when the
    # items are joined by spaces. What does not fit is left out, with a warning.
    max_items: int | None = None
    max_characters: int | None = None

    @property
    def expected_type(self) -> type | None:
        """The type that the pod's own value must have, or None where it is replaced whole."""
        if self.merge is Merge.REPLACE:
            return None
        return dict if self.merge is Merge.REPLACE_KEYS else list


class Setting(NamedTuple):
    """What podfit knows about one setting, apart from its schema."""

    # Where it stands in a profile, in `defaults` and in an override: one key or two.
    keys: tuple[str, ...]
    level: Level
    # None for a setting that has a hand-written rule.
    plain: PlainField | None = None
    # Whether its list adds up through `extends` and overrides. Otherwise the last list wins.
    adds_up: bool = False
    # Why admission must not apply it, or "" if admission does. Users see this in a warning.
    not_at_admission: str = ""

    @property
    def name(self) -> str:
        """The dotted name that users see, such as `proxy.http`."""
        return ".".join(self.keys)


# Plain settings are applied in the order in which they stand here.
SETTINGS = (
    Setting(("proxy", "http"), Level.CONTAINER),
    Setting(("proxy", "https"), Level.CONTAINER),
    Setting(("proxy", "secretRef"), Level.CONTAINER),
    Setting(("proxy", "noProxy"), Level.CONTAINER, adds_up=True),
    Setting(("proxy", "serviceNames"), Level.CONTAINER),
    Setting(("proxy", "privateRanges"), Level.CONTAINER),
    Setting(("proxy", "java"), Level.CONTAINER),
    Setting(("proxy", "node"), Level.CONTAINER),
    Setting(("registry", "mirrors"), Level.CONTAINER),
    Setting(("registry", "images"), Level.CONTAINER),
    Setting(("registry", "keep"), Level.CONTAINER),
    Setting(("registry", "lock"), Level.CONTAINER),
    Setting(("registry", "pullSecrets"), Level.POD, adds_up=True),
    Setting(("registry", "pullSecretsOn"), Level.POD),
    Setting(("registry", "pullPolicy"), Level.CONTAINER),
    Setting(("registry", "rewriteEmbedded"), Level.CONTAINER),
    Setting(("security", "preset"), Level.POD),
    Setting(("security", "pod"), Level.POD),
    Setting(("security", "container"), Level.CONTAINER),
    Setting(("security", "fallbackUser"), Level.CONTAINER),
    Setting(("security", "writable"), Level.CONTAINER, adds_up=True),
    Setting(("trust", "configMap"), Level.POD),
    Setting(("trust", "key"), Level.POD),
    Setting(("trust", "file"), Level.POD),
    Setting(("trust", "publicRoots"), Level.POD),
    Setting(("trust", "javaStore"), Level.POD),
    Setting(("trust", "mode"), Level.CONTAINER),
    Setting(("resources", "requests"), Level.CONTAINER),
    Setting(("resources", "limits"), Level.CONTAINER),
    Setting(("env",), Level.CONTAINER),
    Setting(
        ("scheduling", "nodeSelector"),
        Level.POD,
        PlainField(("nodeSelector",), Merge.REPLACE_KEYS, restricts_nodes=True),
    ),
    Setting(
        ("scheduling", "tolerations"),
        Level.POD,
        PlainField(
            ("tolerations",),
            Merge.ADD_ITEMS,
            identity=(
                ItemField("key"),
                ItemField("operator", when_absent="Equal"),
                ItemField("value"),
                ItemField("effect"),
                ItemField("tolerationSeconds", is_number=True),
            ),
        ),
        adds_up=True,
    ),
    Setting(
        ("scheduling", "affinity"),
        Level.POD,
        PlainField(("affinity",), Merge.REPLACE_KEYS, restricts_nodes=True),
        not_at_admission="a changed affinity makes a DaemonSet create Pods without end",
    ),
    Setting(
        ("scheduling", "priorityClassName"),
        Level.POD,
        PlainField(
            ("priorityClassName",),
            Merge.REPLACE,
            conflict=Conflict(
                "priority", Code.FIXED_PRIORITY, "the pod has a numeric priority, which must match"
            ),
        ),
        not_at_admission="the API server refuses a Pod whose class has changed",
    ),
    Setting(
        ("scheduling", "runtimeClassName"),
        Level.POD,
        PlainField(
            ("runtimeClassName",),
            Merge.REPLACE,
            # A RuntimeClass can bring a node selector of its own.
            restricts_nodes=True,
            conflict=Conflict(
                "overhead", Code.FIXED_OVERHEAD, "the pod has an overhead, which must match"
            ),
        ),
        not_at_admission=(
            "the API server refuses a Pod whose new class conflicts with its overhead or node "
            "selector"
        ),
    ),
    Setting(
        ("scheduling", "topologySpreadConstraints"),
        Level.POD,
        PlainField(
            ("topologySpreadConstraints",),
            Merge.REPLACE_ITEMS,
            restricts_nodes=True,
            identity=(ItemField("topologyKey"), ItemField("whenUnsatisfiable")),
        ),
        adds_up=True,
    ),
    Setting(
        ("hostAliases",),
        Level.POD,
        PlainField(
            ("hostAliases",), Merge.JOIN_ITEMS, identity=(ItemField("ip"),), members="hostnames"
        ),
        adds_up=True,
    ),
    # Nameservers do not add up. A pod takes three at most, so an override's could be left out.
    Setting(
        ("dnsConfig", "nameservers"),
        Level.POD,
        PlainField(("dnsConfig", "nameservers"), Merge.ADD_ITEMS, max_items=3),
    ),
    Setting(
        ("dnsConfig", "searches"),
        Level.POD,
        PlainField(("dnsConfig", "searches"), Merge.ADD_ITEMS, max_items=32, max_characters=2048),
        adds_up=True,
    ),
    Setting(
        ("dnsConfig", "options"),
        Level.POD,
        PlainField(("dnsConfig", "options"), Merge.REPLACE_ITEMS, identity=(ItemField("name"),)),
        adds_up=True,
    ),
    Setting(("labels",), Level.POD),
    Setting(("annotations",), Level.POD),
)


def _pod_level_keys() -> tuple[tuple[str, ...], ...]:
    container_sections = {
        setting.keys[0] for setting in SETTINGS if setting.level is Level.CONTAINER
    }
    pod_level = []
    for setting in SETTINGS:
        if setting.keys[0] not in container_sections:
            pod_level.append(setting.keys[:1])
        elif setting.level is Level.POD:
            pod_level.append(setting.keys)
    return tuple(dict.fromkeys(pod_level))


# The top-level keys of a profile that hold settings.
SETTING_KEYS = tuple(dict.fromkeys(setting.keys[0] for setting in SETTINGS))
# The keys of what applies to a whole pod. A section that holds nothing else, such as
# `scheduling`, is listed once in place of its settings.
POD_LEVEL_KEYS = _pod_level_keys()
# The dotted names of the settings that admission does not apply.
BEYOND_ADMISSION = tuple(setting.name for setting in SETTINGS if setting.not_at_admission)
# Each plain setting with its field in the pod.
PLAIN_SETTINGS = {setting: setting.plain for setting in SETTINGS if setting.plain}
# What `customResources[].forbid` may name: what the hand-written rules ask about before they edit,
# and the field of every plain setting.
FORBIDDABLE_FIELDS = frozenset(
    {"containers", "fieldRef", "imagePullSecrets", "resourceFieldRef", "securityContext", "volumes"}
    | {field.path[0] for field in PLAIN_SETTINGS.values()}
)
