"""Resource quantities, such as 250m and 512Mi."""

import re
from functools import lru_cache
from typing import Any

_QUANTITY = re.compile(
    r"([-+]?)([0-9]{0,40})(?:\.([0-9]{0,40}))?(?:([KMGTPE]i|[numkMGTPE])|[eE]([-+]?[0-9]{1,2}))?"
)
_POWERS = {"n": -9, "u": -6, "m": -3, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}


def parse_quantity(value: Any) -> int | None:
    """The amount in billionths, rounded up as Kubernetes does, or None if it is no quantity."""
    return _billionths(str(value)) if isinstance(value, str | int | float) else None


@lru_cache(maxsize=1024)
def _billionths(text: str) -> int | None:
    found = _QUANTITY.fullmatch(text.strip())
    if not found:
        return None
    sign, whole, fraction, suffix, exponent = found.groups("")
    if not whole + fraction:
        return None
    amount = int(whole + fraction)
    if suffix.endswith("i"):
        amount <<= 10 * ("KMGTPE".index(suffix[0]) + 1)
    power = 9 - len(fraction) + int(exponent or _POWERS.get(suffix, 0))
    magnitude: int = amount * 10**power if power >= 0 else -(-amount // 10**-power)
    return -magnitude if sign == "-" else magnitude


def can_overcommit(resource: str) -> bool:
    """Other resources, such as GPUs and huge pages, need a request equal to their limit."""
    return resource in ("cpu", "memory", "ephemeral-storage")
