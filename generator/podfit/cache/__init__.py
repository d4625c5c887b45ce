"""Keeps results between runs, under a digest of all that made them.

`store` holds the entries, `inputs` records what a piece of work reads, and `digests` reads that
again. Nothing here may show in a command's output.
"""

import os

# These are here so that the CLI can declare its flags without importing the modules.
OFFLINE_VARIABLE = "PODFIT_OFFLINE"
NO_CACHE_VARIABLE = "PODFIT_NO_CACHE"
FOLDER_VARIABLE = "PODFIT_CACHE"
# These are the words that click also takes for false.
_FALSE_WORDS = ("", "0", "f", "false", "n", "no", "off")


def is_set(variable: str) -> bool:
    """Whether the variable that stands for a flag is true."""
    return os.environ.get(variable, "").lower() not in _FALSE_WORDS


def cache_folder() -> str:
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.abspath(os.environ.get(FOLDER_VARIABLE) or os.path.join(caches, "podfit"))
