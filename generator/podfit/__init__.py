"""podfit: one profile, every pod. docs/python.md describes this API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from podfit.version import __version__

if TYPE_CHECKING:
    from podfit.api import PostRendered, generate, load_profile, post_render, post_render_files
    from podfit.diagnostics import Notice, PodfitError, Problem
    from podfit.fleet.build import Generated
    from podfit.profile.model import Profile

__all__ = [
    "Generated",
    "Notice",
    "PodfitError",
    "PostRendered",
    "Problem",
    "Profile",
    "__version__",
    "generate",
    "load_profile",
    "post_render",
    "post_render_files",
]

_MODULE_OF = {
    "Generated": "podfit.fleet.build",
    "Notice": "podfit.diagnostics",
    "PodfitError": "podfit.diagnostics",
    "PostRendered": "podfit.api",
    "Problem": "podfit.diagnostics",
    "Profile": "podfit.profile.model",
    "generate": "podfit.api",
    "load_profile": "podfit.api",
    "post_render": "podfit.api",
    "post_render_files": "podfit.api",
}


def __getattr__(name: str) -> Any:
    """Import a public name on first use, so that each command pays only for what it needs."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'podfit' has no attribute '{name}'")
    return getattr(import_module(_MODULE_OF[name]), name)
