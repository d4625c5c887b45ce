"""Finds what would keep Argo CD or Flux from syncing a tree of plain YAML."""

import os
import posixpath
from collections import Counter

from podfit.codes import Code
from podfit.diagnostics import Notice
from podfit.fleet.build import Generated
from podfit.fleet.delivery import FLUX, GitOps
from podfit.fleet.layout import role_of
from podfit.fleet.namespaces import no_namespace_notices

# The default of Argo CD's reposerver.max.combined.directory.manifests.size.
_ARGO_CD_FOLDER_BYTES = 10_000_000


def sync_notices(generated: Generated, out: str, files: dict[str, bytes]) -> list[Notice]:
    """`files` are those of the profile's folder under `out`."""
    profile, gitops = generated.profile, generated.gitops
    notices = []
    if gitops:
        notices += _wrong_path_notices(gitops, out)
    else:
        # A stream can be given a namespace as it is applied, so only a tree gets this warning.
        for part in generated.parts:
            unplaced = no_namespace_notices(profile, part, generated.parts)
            notices += profile.warnings.kept(unplaced, part.origin)
    if gitops is None or gitops.tool != FLUX:
        notices += _large_folder_notices(generated, files)
    return notices


def path_in_repository(out: str) -> str | None:
    root = tree = os.path.realpath(out)
    while not os.path.exists(os.path.join(root, ".git")):
        if root == os.path.dirname(root):
            return None
        root = os.path.dirname(root)
    return os.path.relpath(tree, root).replace(os.sep, "/")


def _wrong_path_notices(gitops: GitOps, out: str) -> list[Notice]:
    path = path_in_repository(out)
    if path in (None, gitops.path):
        return []
    message = f"the tree is at {path} in its repository, but will be looked for at {gitops.path}"
    hint = f"set gitops.path to {path}"
    return [Notice(Code.SYNC_STALLS, message, gitops.node.key_at_of("path"), hint)]


def _large_folder_notices(generated: Generated, files: dict[str, bytes]) -> list[Notice]:
    sizes: Counter[str] = Counter()
    for path, content in files.items():
        if role_of(path):
            sizes[posixpath.dirname(path)] += len(content)
    cure = "split the bundle" if generated.gitops else "set `gitops` for a folder for each bundle"
    hint = f"{cure}, or raise Argo CD's reposerver.max.combined.directory.manifests.size"
    notices = []
    for folder, size in sizes.items():
        if size > _ARGO_CD_FOLDER_BYTES:
            message = f"{generated.name}/{folder} has {size / 1e6:.1f} MB, and Argo CD reads 10 MB"
            notices.append(Notice(Code.LARGE_FOLDER, message, hint=hint))
    return notices


def new_layout_notices(generated: Generated, folder: str, removals: list[str]) -> list[Notice]:
    """Warns once, in the run that moves a role's files into folders."""
    if generated.gitops is None:
        return []
    roles = {role_of(path) for path in removals if path.count("/") == 1}
    notices = []
    for role in sorted(filter(None, roles)):
        message = f"the files of {folder}/{role} move into subfolders, so what syncs it may prune"
        hint = (
            "before you push, delete that Application or Kustomization and keep its objects: "
            "`argocd app delete NAME --cascade=false`, or `flux suspend kustomization NAME` first"
        )
        notices.append(Notice(Code.NEW_LAYOUT, message, hint=hint))
    return notices
