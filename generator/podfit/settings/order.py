"""The order in which the pod rules run."""

from collections.abc import Iterator
from functools import lru_cache, partial

from podfit.profile.catalog import PLAIN_SETTINGS
from podfit.settings.base import Rule
from podfit.settings.registry import apply_images, apply_pull_secrets
from podfit.settings.variables import note_repeated_variables


@lru_cache(maxsize=16)
def rules_for(used: frozenset[tuple[str, ...]]) -> tuple[Rule, ...]:
    """The rules that a profile with these keys needs. Each sees the edits of those before it."""
    return tuple(_rules_in_order(used))


def _rules_in_order(used: frozenset[tuple[str, ...]]) -> Iterator[Rule]:
    """A rule's module is imported only if the profile needs it, which keeps the start fast."""
    # Plain settings come first, because a node selector can make a pod a Windows pod.
    if plain_settings := [setting for setting in PLAIN_SETTINGS if setting.keys in used]:
        from podfit.settings.plain import apply_plain, check_nodes

        yield partial(apply_plain, plain_settings)
        if ("scheduling", "nodeSelector") in used or ("scheduling", "affinity") in used:
            yield check_nodes

    if ("env",) in used:
        from podfit.settings.env import apply_env

        # Variables that `proxy` and `trust` add to, such as NO_PROXY, are set before those run.
        yield partial(apply_env, extended=True)
    if ("proxy",) in used:
        from podfit.settings.proxy import apply_proxy

        yield apply_proxy
    if ("trust",) in used:
        from podfit.settings.trust import apply_trust

        yield apply_trust
    if ("env",) in used:
        yield partial(apply_env, extended=False)
    yield note_repeated_variables

    # A variable from the profile can hold an image, so images come after `env`.
    yield apply_images
    if ("registry", "pullSecrets") in used:
        yield apply_pull_secrets
    if ("resources",) in used:
        from podfit.settings.resources import apply_resources

        yield apply_resources
    if ("labels",) in used or ("annotations",) in used:
        from podfit.settings.metadata import apply_pod_metadata

        yield apply_pod_metadata

    if ("security",) in used:
        from podfit.settings import security

        # These two go by what the workload itself declares, so they come before the contexts.
        if ("security", "fallbackUser") in used:
            yield security.apply_fallback_user
        yield security.apply_writable
        if ("security", "pod") in used:
            yield security.apply_pod_security
        if ("security", "container") in used:
            yield security.apply_container_security
    # The preset judges the pod as all the other rules have left it.
    if ("security", "preset") in used:
        from podfit.settings.preset import apply_preset

        yield apply_preset
