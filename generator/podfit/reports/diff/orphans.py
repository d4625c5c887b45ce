"""Under `gitops`, tells which objects stay in the cluster when they leave the tree."""

import posixpath

from podfit.fleet.gitops import DeliveryPart, folder_of
from podfit.fleet.marks import is_marked_to_stay
from podfit.kube.objects import group_kind
from podfit.reports.diff.sides import State
from podfit.yamlio.tree import JsonObject, get


def orphans_if_removed(old: State, new: State) -> list[JsonObject]:
    """The old objects that are marked against pruning, or whose folder is no longer synced."""
    old_folders = _by_folder(old)
    deliveries, new_deliveries = _deliveries(old_folders), _deliveries(_by_folder(new))
    orphans = []
    for folder, delivery in deliveries.items():
        is_abandoned = folder not in new_deliveries and _leaves_its_objects(delivery)
        objects = old_folders.get(folder, ())
        orphans += [obj for obj in objects if is_abandoned or is_marked_to_stay(obj)]
    return orphans


def _by_folder(state: State) -> dict[str, list[JsonObject]]:
    """The objects by their folder under the profile's, such as `agent/dns` or `gitops/agent`."""
    folders: dict[str, list[JsonObject]] = {}
    for path, objects in state.tree_files.items():
        folders.setdefault(posixpath.dirname(path), []).extend(objects)
    for part in state.generated.parts if state.generated and state.generated.gitops else ():
        folder = f"{part.role}/{folder_of(part)}"
        if isinstance(part, DeliveryPart):
            folder = f"gitops/{part.role}"
        folders.setdefault(folder, []).extend(item.obj for item in part.objects)
    return folders


def _deliveries(folders: dict[str, list[JsonObject]]) -> dict[str, JsonObject]:
    """Each Application or Kustomization, by the folder that it syncs."""
    deliveries = {}
    for folder, objects in folders.items():
        for obj in objects if folder.startswith("gitops/") else ():
            path = str(get(obj, "spec", "source", "path") or get(obj, "spec", "path"))
            deliveries["/".join(path.split("/")[-2:])] = obj
    return deliveries


def _leaves_its_objects(delivery: JsonObject) -> bool:
    """podfit's own do so when they are deleted, but a patch can change that."""
    if group_kind(delivery)[1] == "Application":
        return "resources-finalizer" not in str(get(delivery, "metadata", "finalizers"))
    return bool(get(delivery, "spec", "deletionPolicy") == "Orphan")
