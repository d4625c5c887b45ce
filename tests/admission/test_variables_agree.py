"""The policy and the webhook keep a container's own variables in the same way."""

from podfit.admission.policy import policy_objects
from podfit.admission.review import admitted
from podfit.yamlio.tree import list_at
from support.admission import await_admission
from support.manifests import profile_of, workload

JAVA = {"https": "http://p:1", "java": True, "noProxy": ["*.corp.example", "172.16.0.0/12"]}
APPEND = {"configMap": "ca", "mode": "append"}
STORE = {"javaStore": "store.p12"}
OWN_STORE = '-Djavax.net.ssl.trustStore="/own store" -Xmx1g -Djavax.net.ssl.trustStoreType=JKS'
KEY_REF = {"secretKeyRef": {"name": "s", "key": "k", "optional": True}}
OWN = {"file": "ca.pem"}
ENV = ("spec", "containers", 0, "env")
PROFILES = [
    {"proxy": {"http": "http://p.example:1", "noProxy": [".corp.example"]}, "trust": OWN},
    {"defaults": {"proxy": {"http": "http://[fd00::1]:1"}, "trust": {**OWN, "javaStore": False}}},
    {"trust": {**OWN, "mode": "replace"}, "env": {"JDK_JAVA_OPTIONS": OWN_STORE}},
    {"proxy": JAVA, "trust": APPEND},
    {"defaults": {"proxy": JAVA, "trust": APPEND}},
    {"proxy": {**JAVA, "noProxy": ["*"]}, "trust": {**APPEND, "mode": "replace"}},
    {"proxy": JAVA, "env": {"HTTPS_PROXY": "", "NO_PROXY": KEY_REF}},
    {"proxy": JAVA, "trust": {**APPEND, **STORE}, "cluster": {"cloud": "aws"}},
    {"proxy": JAVA, "trust": {**APPEND, **STORE, "mode": "replace"}, "cluster": {"cloud": "gcp"}},
    {"defaults": {"trust": {**APPEND, **STORE, "mode": "replace"}}},
    {"trust": {**APPEND, **STORE, "mode": "replace"}, "env": {"JAVA_TOOL_OPTIONS": OWN_STORE}},
]
EVERY_FORM = (
    "a.example,.b.example,*.c.example,d.example:80,1.2.3.4,1.2.3.4:5,10.0.0.0/8,10.5.0.0/15,"
    "192.168.1.9/30,8.8.8.8/32,128.0.0.0/1,0.0.0.0/0,fd00::/8,::1,[::2]:80,a*b,a:b,$(POD_IP)"
    ",3scale,:80"
)
NODE, POD = ({"fieldRef": {"fieldPath": f"status.{field}"}} for field in ("hostIP", "podIP"))
ENVS = [
    [],
    [("NODE", NODE), ("POD", POD), ("NODE_USE_ENV_PROXY", "0")],
    [("POD", POD), ("no_proxy", "a"), ("NODE", NODE)],
    [("A", "$(NO_PROXY)"), ("NODE", NODE), ("SYSTEM_WGETRC", "/own")],
    [("JAVA_TOOL_OPTIONS", "-Xmx1g"), ("POD", POD)],
    [("NO_PROXY", "*")],
    [("NO_PROXY", "db"), ("no_proxy", "a, *")],
    [("no_proxy", EVERY_FORM), ("JAVA_TOOL_OPTIONS", "-Xmx1g -Dhttp.nonProxyHosts=x|10.*|x")],
    [("NO_PROXY", "$(NO_PROXY),a"), ("no_proxy", "b")],
    [("NO_PROXY", "a"), ("no_proxy", "$(NO_PROXY)")],
    [("A", "$(no_proxy)"), ("NO_PROXY", KEY_REF)],
    [("no_proxy", KEY_REF), ("NO_PROXY", KEY_REF), ("JAVA_TOOL_OPTIONS", KEY_REF)],
    [("NO_PROXY", "*"), ("NO_PROXY", KEY_REF), ("no_proxy", KEY_REF), ("no_proxy", "b")],
    [("JAVA_TOOL_OPTIONS", "-Xmx1g"), ("JAVA_TOOL_OPTIONS", KEY_REF)],
    [("NODE_EXTRA_CA_CERTS", "/own.pem"), ("SSL_CERT_DIR", "/tls"), ("SSL_CERT_FILE", "/own.pem")],
    [("NODE_EXTRA_CA_CERTS", KEY_REF), ("SSL_CERT_DIR", KEY_REF)],
    [("NODE_EXTRA_CA_CERTS", "/etc/podfit/trust/old.pem"), ("SSL_CERT_DIR", "")],
    [("JAVA_TOOL_OPTIONS", OWN_STORE)],
    [("JAVA_TOOL_OPTIONS", "-Dhttps.proxyHost=own '-Dhttp.nonProxyHosts=a | b'")],
    [("JAVA_TOOL_OPTIONS", "-Dhttps.proxyHost=p -Dhttps.proxyPort=2")],
    [("JAVA_TOOL_OPTIONS", "-Da='b  c' -Djavax.net.ssl.trustStore=/etc/podfit/trust/old -Dd=\"")],
]
COMMANDS = [
    ["/usr/bin/wget", "-qO-", "http://localhost:8080/"],
    ["sh", "-c", "until wget -q http://db.shop.svc/é; do :; done\nwget $URL | grep ok"],
    ["sh", "-c", "apk add wget && wget https://example.org/ http://git.corp.example/"],
    ["wget", "-Y", "off", "http://localhost/"],
]


def pods():
    for command in COMMANDS:
        handler = {"exec": {"command": command}}
        yield workload({"livenessProbe": handler, "lifecycle": {"preStop": handler}}, kind="Pod")
    for names in (["podfit-trust-web", "podfit-java-web"], ["podfit-trust-web"], ["a", "b"]):
        sources = [{"configMap": {"name": name}} for name in names]
        volume = {"name": "podfit-trust", "projected": {"sources": sources}}
        yield workload(pod={"volumes": [volume]}, kind="Pod")
    for env in ENVS:
        entries = []
        for name, value in env:
            entries.append(
                {"name": name, "value" if isinstance(value, str) else "valueFrom": value}
            )
        yield workload({"env": entries}, kind="Pod")
        yield workload({"env": entries, "envFrom": [{"secretRef": {"name": "s"}}]}, kind="Pod")


def test_on_own_values_of_every_form(cluster):
    installed, policies = [], []
    for source in PROFILES:
        facts = {**source.get("cluster", {}), "version": "1.34"}
        marked = {**source, "cluster": facts, "annotations": {"marker": "in-force"}}
        profile, namespace = profile_of(marked), cluster.namespace()
        policies += policy_objects(profile, f"podfit-{namespace}", [namespace])
        installed.append((profile, namespace))
    cluster.apply({"apiVersion": "v1", "kind": "List", "items": policies})
    plain = cluster.namespace()

    def stored_parts(namespace, pod):
        status, stored = cluster.dry_run(namespace, pod)
        assert status == 201, stored["message"]
        container = stored["spec"]["containers"][0]
        volumes = [v for v in stored["spec"].get("volumes", []) if v["name"] == "podfit-trust"]
        return [container.get(key) for key in ("env", "livenessProbe", "lifecycle")], volumes

    for profile, namespace in installed:
        await_admission(cluster, namespace, "in-force")
        for pod in pods():
            by_webhook = admitted(profile, pod, namespace).after
            expected = stored_parts(plain, by_webhook)
            assert stored_parts(namespace, pod) == expected
            # A Pod that has the settings already is left as it is.
            assert stored_parts(namespace, by_webhook) == expected

        # The policy skips its steps where it finds its usual variables, so these nearly are those.
        usual = list_at(admitted(profile, workload(kind="Pod"), namespace).after, *ENV)
        for env in ([*usual[:1], {"name": "A", "value": "a"}, *usual[1:]], usual[1:], usual[::-1]):
            pod = workload({"env": env}, kind="Pod")
            expected = stored_parts(plain, admitted(profile, pod, namespace).after)
            assert stored_parts(namespace, pod) == expected
