"""`proxy.java`. Java ignores the proxy variables, and takes system properties in their place."""

import re
from functools import lru_cache
from typing import NamedTuple

from podfit.profile.settings import TRUST_FOLDER, Proxy
from podfit.settings.base import Container, Pod
from podfit.settings.variables import JAVA_OPTIONS, LAUNCHER_OPTIONS, SAVED_PREFIX, may_inherit

# Java 8 ignores the whole of a JAVA_TOOL_OPTIONS that is this long.
TOO_LONG = 1024
BYPASS_PROPERTY = "-Dhttp.nonProxyHosts="

# The CEL twin uses the same patterns, so they keep to what RE2 has.
# One option. White space ends it, except between quotes.
OPTION = r"""(?:"[^"]*"|'[^']*'|\S)+"""
NAMES_THE_BYPASS = """^["']?-Dhttp[.]nonProxyHosts="""
# One host in that property's value, where `|` separates hosts and quotes may surround them.
JAVA_HOST = r"""[^|"'\s]+"""

# The forms of a NO_PROXY entry.
_OCTET = "(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
IPV4_RANGE = f"^(?:{_OCTET}[.]){{3}}{_OCTET}/(?:3[0-2]|[12][0-9]|[1-9])$"
BARE_IPV6 = "^[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*$"
WITH_PORT = ":[0-9]+$"
# A name that also stands for its subdomains. An address has no letter, and so is none.
DOMAIN = "^(?:[0-9_][-0-9_.]*)?[A-Za-z][-A-Za-z0-9_.]*$"
# The entries that Java cannot take.
NOT_FOR_JAVA = "|".join(
    (
        "[/|\"']",  # Any other range, or a character that would break the list.
        ".[*].",  # A `*` in the middle.
        r"^[^:\[]*:[^:]*[^0-9:][^:]*$",  # A port that is not a number.
        # A reference to a whole NO_PROXY value, whose commas Java would not split.
        f"[$][(](?:{SAVED_PREFIX})?(?:NO_PROXY|no_proxy)[)]",
    )
)

_URL = (
    r"(?P<scheme>\w+)://"
    r"(?:.*@)?"  # A user and password are skipped.
    r"(?P<host>\[.*\]|[^:/]+)"  # The host is an IPv6 address in brackets, or a name.
    r"(?::(?P<port>\d+))?"
)
_DEFAULT_PORTS = {"http": "80", "https": "443"}
_SOCKS_PORT = "1080"


class JavaProxy(NamedTuple):
    """One proxy, as Java's two properties. `prefix` is how they begin, such as `http.proxy`."""

    prefix: str
    host: str
    port: str
    is_default: bool

    @property
    def options(self) -> list[str]:
        return [f"-D{self.prefix}Host={self.host}", f"-D{self.prefix}Port={self.port}"]

    @property
    def host_pattern(self) -> str:
        """Finds an option that sets this proxy's host, to any value."""
        return f"""^["']?-D{re.escape(self.prefix)}Host="""


def options_variable(pod: Pod, container: Container) -> str:
    """The variable that takes podfit's options for Java.

    An entry for JAVA_TOOL_OPTIONS would hide one from `envFrom`. It cannot refer to that one
    either: if there is none, the kubelet leaves the reference as text, and Java does not start.
    """
    return LAUNCHER_OPTIONS if may_inherit(pod, container, JAVA_OPTIONS) else JAVA_OPTIONS


def store_option(key: str) -> str:
    """No type is named. Java finds it out, and ours would spoil another store that wins."""
    return f"-Djavax.net.ssl.trustStore={TRUST_FOLDER}/{key}"


def proxy_hosts(proxy: Proxy) -> list[str]:
    """The proxies' own hosts, as far as the profile shows them."""
    urls = [re.match(_URL, variable.entry.get("value", "")) for variable in proxy.urls.values()]
    return [url["host"].strip("[]") for url in urls if url]


def java_proxies(proxy: Proxy) -> list[JavaProxy]:
    """`http: http://p:3128` gives `-Dhttp.proxyHost=p` and `-Dhttp.proxyPort=3128`."""
    by_prefix = {}
    for name, variable in proxy.urls.items():
        url = re.match(_URL, variable.entry["value"])
        if not url:
            continue
        if url["scheme"].startswith("socks"):
            # Java has one SOCKS proxy for every protocol.
            prefix = "socksProxy"
        else:
            protocol = name.removesuffix("_PROXY").lower()
            prefix = f"{protocol}.proxy"
        port = url["port"] or _DEFAULT_PORTS.get(url["scheme"], _SOCKS_PORT)
        by_prefix[prefix] = JavaProxy(prefix, url["host"], port, variable.setting.is_default)
    return list(by_prefix.values())


def _own_proxy_stays(java_proxy: JavaProxy, own_options: list[str]) -> bool:
    """A default yields to another proxy in the container's options.

    Options that equal ours are from an earlier run. They are written anew, so none of them moves.
    """
    if not java_proxy.is_default or all(option in own_options for option in java_proxy.options):
        return False
    return any(re.search(java_proxy.host_pattern, option) for option in own_options)


def java_options(own: str, proxy: Proxy, bypass: list[str]) -> str:
    """The container's options, with the proxy properties replaced and the bypass list merged.

    `-Xmx1g -Dhttp.nonProxyHosts=db` keeps its `-Xmx1g`, and `db` stays first among the hosts.
    """
    # Only ASCII white space separates options, as in the CEL twin.
    own_options = re.findall(OPTION, own, re.ASCII)
    properties = []
    for java_proxy in java_proxies(proxy):
        if not _own_proxy_stays(java_proxy, own_options):
            properties += java_proxy.options
    replaced = tuple(option.partition("=")[0] + "=" for option in properties)

    kept_options = []
    for option in own_options:
        if not re.search(NAMES_THE_BYPASS, option) and not option.startswith(replaced):
            kept_options.append(option)
    hosts = own_hosts(own)
    hosts += [host for host in java_bypass(bypass) if host not in hosts]
    return " ".join([*kept_options, *properties, BYPASS_PROPERTY + "|".join(hosts)])


def own_hosts(options: str) -> list[str]:
    """The hosts in the bypass lists among these options."""
    hosts = []
    for option in re.findall(OPTION, options, re.ASCII):
        if re.search(NAMES_THE_BYPASS, option):
            hosts += re.findall(JAVA_HOST, option.partition("=")[2], re.ASCII)
    return hosts


def java_bypass(bypass: list[str]) -> list[str]:
    """The entries of NO_PROXY as Java's patterns, without repeats."""
    hosts = []
    for entry in bypass:
        hosts += java_hosts(entry)
    return list(dict.fromkeys(hosts))


# Every container of a cluster has much the same entries.
@lru_cache(maxsize=1024)
def java_hosts(entry: str) -> list[str]:
    """One NO_PROXY entry as Java's patterns, or none if Java has no way to express it.

    Java compares only the host's text, and knows `*` at either end. So `example.org:443` becomes
    `example.org` and `*.example.org`.
    """
    if re.search(IPV4_RANGE, entry):
        return _range_patterns(entry)
    if re.search(NOT_FOR_JAVA, entry):
        return []
    if re.search(BARE_IPV6, entry):
        return [f"[{entry}]"]
    host = re.sub(WITH_PORT, "", entry)
    if host.startswith("."):
        return [f"*{host}"]
    if re.search(DOMAIN, host) and host != "localhost":
        return [host, f"*.{host}"]
    return [host] if host else []


def _range_patterns(cidr: str) -> list[str]:
    """`10.0.0.0/8` gives `10.*`, and `172.16.0.0/12` gives `172.16.*` to `172.31.*`."""
    *octets, bits = (int(number) for number in re.findall("[0-9]+", cidr))
    # The prefix ends in the octet at `last`, which takes `count` values.
    last = (bits - 1) // 8
    count = 2 ** (8 * (last + 1) - bits)
    first = octets[last] // count * count
    head = "".join(f"{octet}." for octet in octets[:last])
    tail = ".*" if last < len(octets) - 1 else ""
    return [f"{head}{value}{tail}" for value in range(first, first + count)]
