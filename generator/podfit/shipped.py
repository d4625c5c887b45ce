"""Finds the templates and schemas that ship with podfit."""

import json
import os
from functools import cache
from typing import Any

_PACKAGE = os.path.dirname(__file__)
_IN_WHEEL = os.path.join(_PACKAGE, "data")
_IN_CHECKOUT = os.path.dirname(os.path.dirname(_PACKAGE))


@cache
def shipped_path(*parts: str) -> str:
    root = _IN_CHECKOUT if os.path.basename(os.path.dirname(_PACKAGE)) == "generator" else _IN_WHEEL
    return os.path.join(root, *parts)


@cache
def shipped_json(*parts: str) -> Any:
    with open(shipped_path(*parts), "rb") as file:
        return json.load(file)
