"""The Helm 4 post-renderer plugin.

Helm 3 takes any executable as a post-renderer, but Helm 4 takes only a plugin. podfit's plugin is a
folder with a manifest and a script that runs `podfit post-render`.
"""

import os
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress

from podfit.diagnostics import Location, error
from podfit.version import __version__
from podfit.yamlio.files import read_text
from podfit.yamlio.write import dump

LOG = "last-run.log"
_SCRIPT = "post-render.sh"
_MANIFEST = "plugin.yaml"
_MANIFEST_CONTENT = {
    "apiVersion": "v1",
    "type": "postrenderer/v1",
    "name": "podfit",
    "version": __version__,
    "runtime": "subprocess",
    "runtimeConfig": {"platformCommand": [{"command": f"${{HELM_PLUGIN_DIR}}/{_SCRIPT}"}]},
}
_SCRIPT_TEXT = f"""#!/bin/sh
# Where Helm's stderr is a file, podfit cannot write to it. The last run's messages are kept here.
if [ -z "$PODFIT_LOG" ] && [ -w "$HELM_PLUGIN_DIR" ]; then
  export PODFIT_LOG="$HELM_PLUGIN_DIR/{LOG}"
  : > "$PODFIT_LOG"
fi
# The arguments for Helm 3 work too.
if [ "$1" = post-render ]; then shift; fi
exec {shlex.quote(sys.executable)} -P -m podfit post-render "$@"
"""


def install(plugins_folder: str) -> str:
    """Writes the plugin, and returns its own folder."""
    folder = _plugin_folder(plugins_folder)
    os.makedirs(folder, exist_ok=True)
    _write(os.path.join(folder, _SCRIPT), _SCRIPT_TEXT, mode=0o755)
    _write(os.path.join(folder, _MANIFEST), dump(_MANIFEST_CONTENT), mode=0o644)
    return folder


def uninstall(plugins_folder: str) -> bool:
    """Removes the plugin's files, and returns whether it was installed."""
    folder = _plugin_folder(plugins_folder)
    was_installed = os.path.isdir(folder)
    for name in (_SCRIPT, _MANIFEST, LOG):
        with suppress(FileNotFoundError):
            os.remove(os.path.join(folder, name))
    with suppress(OSError):  # The folder stays if the user keeps other files in it.
        os.rmdir(folder)
    return was_installed


def default_plugins_folder(helm: str) -> str:
    """Returns the folder where this Helm looks for plugins first."""
    listed_folders = os.environ.get("HELM_PLUGINS")
    if listed_folders:
        return listed_folders.split(os.pathsep)[0]
    if shutil.which(helm):
        folder = _output_of(helm, "env", "HELM_PLUGINS")
        if folder:
            return folder
    raise error(f"cannot ask {helm} for its plugin folder", hint="pass --helm or --dir")


def refuse_helm_3(helm: str) -> None:
    """Raises an error if the default plugin folder would be that of a Helm 3."""
    if "HELM_PLUGINS" in os.environ or not shutil.which(helm):
        return
    if _is_helm_3(helm):
        message = f"{helm} is Helm 3, which needs no plugin and fails to load this one"
        hint = "use --post-renderer podfit-post-render, or name Helm 4 with --helm"
        raise error(message, hint=hint)


def helm_3_sharing(plugins_folder: str) -> str | None:
    """Returns a Helm 3 on the PATH that reads this folder, and so would fail to load plugins."""
    for folder in os.get_exec_path():
        for name in ("helm", "helm3"):
            helm = shutil.which(name, path=folder)
            if helm is None or not _is_helm_3(helm):
                continue
            if plugins_folder in _output_of(helm, "env", "HELM_PLUGINS").split(os.pathsep):
                return helm
    return None


def _plugin_folder(plugins_folder: str) -> str:
    """Returns the plugin's own folder, unless another plugin of the same name is there."""
    folder = os.path.join(plugins_folder, "podfit")
    manifest = os.path.join(folder, _MANIFEST)
    if os.path.exists(manifest) and _SCRIPT not in read_text(manifest):
        raise error("podfit did not install this plugin", Location(manifest), "remove it with helm")
    return folder


def _write(path: str, text: str, mode: int) -> None:
    with open(path, "wb") as file:
        # The script holds Python's path, which need not be valid UTF-8.
        file.write(os.fsencode(text))
    os.chmod(path, mode)


def _is_helm_3(helm: str) -> bool:
    return _output_of(helm, "version", "--short").startswith("v3")


def _output_of(helm: str, *arguments: str) -> str:
    return subprocess.run([helm, *arguments], capture_output=True, text=True).stdout.strip()
