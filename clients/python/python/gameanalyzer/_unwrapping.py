"""Gets at the numbers in other libraries' objects. The extension calls this.

Iterating over most containers makes a `float` of a `float32`, so that 0.1 becomes 0.100000001490.
NumPy keeps the narrow type, so such numbers go through it.
"""

import re
import sys
from typing import Any

# A categorical may hide any type.
_NARROW = re.compile(r"float(?!64)|category", re.IGNORECASE)
_ARROW_FLOATS = {"halffloat": "float16", "float": "float32"}


def container(items: Any) -> object:
    """One with the same items, which can be iterated with no float widened."""
    if hasattr(items, "as_py"):
        return scalar(items)
    is_narrow = _NARROW.search(str(getattr(items, "dtype", ""))) or (
        isinstance(items, memoryview) and items.format.endswith("e")
    )
    numpy = sys.modules.get("numpy")
    if not is_narrow or (numpy and isinstance(items, numpy.ndarray | numpy.generic)):
        return items
    return _numpy().asarray(items)


def scalar(cell: Any) -> object:
    """What a pyarrow scalar holds."""
    kind = getattr(cell, "type", None)
    name = str(getattr(kind, "storage_type", kind))
    if "float" not in name or name.startswith("struct") or not cell.is_valid:
        return cell.as_py()
    if name in _ARROW_FLOATS and not hasattr(cell, "value"):
        return _numpy().dtype(_ARROW_FLOATS[name]).type(cell.as_py())
    # A list has values. A dictionary, a run, a union and an extension type wrap one.
    return cell.values if hasattr(cell, "values") else scalar(cell.value)


def _numpy() -> Any:
    try:
        import numpy
    except ImportError as error:
        raise TypeError("reading float32 or float16 from this container needs NumPy") from error
    return numpy
