"""`policy` and `trust`, which print what a namespace needs, and `webhook`."""

import click

from podfit.api import load_profile
from podfit.cli import console, options
from podfit.codes import Code
from podfit.diagnostics import Notice, error
from podfit.engine.config_maps import config_maps
from podfit.fleet.admission import admission_parts
from podfit.fleet.bundles import Bundles
from podfit.fleet.certificates import add_certificates, files_for_any_pod
from podfit.fleet.parts import Part, stream_text
from podfit.profile.model import Profile


@click.command("policy")
@options.profile
@options.namespaces(help="Also cover this namespace; may be repeated.")
@options.strict
@options.offline
@options.no_cache
def policy_command(profile_path: str, namespaces: tuple[str, ...], strict: bool) -> None:
    """Print the admission objects that apply a profile to new Pods."""
    profile = load_profile(profile_path)
    bundles = Bundles(profile, more_namespaces=filter(None, namespaces))
    # Admission may undo a patch, and only the patched objects show whether it would.
    parts = bundles.render(bundles.sources if profile.patches else bundles.needed_by_admission)
    if bundles.listed_scope.is_empty and not bundles.runtime_workloads:
        hint = "pass --namespace, or set admission.namespaces"
        raise error("there is no namespace to cover", hint=hint)
    own_parts = admission_parts(bundles, parts)
    add_certificates(bundles, parts + own_parts)

    objects = []
    notices = []
    for part in own_parts:
        objects += part.objects
        notices += part.notices
    if not objects and not notices:
        message = "the profile has nothing for admission to apply"
        notices.append(Notice(Code.NOTHING_TO_GENERATE, message))
    console.warn(profile.shown(notices), strict)
    console.write([stream_text(objects)])


@click.command("trust")
@options.profile
@options.namespaces(help="The namespace of the pods; may be repeated.")
def trust_command(profile_path: str, namespaces: tuple[str, ...]) -> None:
    """Print the CA's ConfigMaps, for pods whose output cannot hold them."""
    profile = load_profile(profile_path)
    if not namespaces:
        raise error("there is no namespace for the ConfigMaps", hint="pass --namespace")
    made = config_maps(files_for_any_pod(profile, namespaces))
    if not made:
        raise error("the profile has no trust.file for this namespace")
    part = Part("", "", "")
    part.add_own(profile, made.values())
    console.warn(profile.shown(part.notices))
    console.write([stream_text(part.objects)])


@click.command("webhook")
@options.profile
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", default=8443, show_default=True, type=click.IntRange(0, 65535), help="The port."
)
@click.option("--cert", required=True, type=options.PATH, help="The PEM certificate.")
@click.option("--key", required=True, type=options.PATH, help="Its private key.")
def webhook_command(profile_path: str, host: str, port: int, cert: str, key: str) -> None:
    """Serve admission at /mutate, for clusters without policies."""
    with console.needing_extra("cluster", "webhook"):
        from podfit.admission.webhook import WebhookServer

    def load() -> Profile:
        """The server calls this at its start, and again on each reload."""
        profile = load_profile(profile_path)
        console.warn(profile.shown(()))
        return Bundles(profile).for_admission

    WebhookServer(load, cert, key, console.say).serve(host, port)
