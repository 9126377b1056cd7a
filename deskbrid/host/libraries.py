"""Optional libraries, loaded on first use. A missing one turns off only what needs it."""

import ctypes
import importlib.util
import shlex
import sys
from typing import Any

from deskbrid.protocol.errors import NotSupported

#: A C function's result type, then its argument types.
Signature = tuple[Any, ...]
_ON_PYPI = {"PIL": "Pillow", "Xlib": "python-xlib"}


def load_shared(soname: str, package: str, signatures: dict[str, Signature]) -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(soname)
    except OSError:
        raise NotSupported(f"{soname} is missing. Install it: apt install {package}") from None
    for name, (result, *arguments) in signatures.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def require_modules(*modules: str) -> None:
    """Check that Python modules are installed, without the cost of importing them."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise NotSupported(f"The Python module {module} is missing. Install it: {_how(module)}")


def _how(module: str) -> str:
    if sys.prefix == sys.base_prefix:
        return f"apt install python3-{module.lower()}"
    # A virtual environment, such as pipx makes, does not see the system's packages.
    return f"{shlex.quote(sys.executable)} -m pip install {_ON_PYPI.get(module, module)}"
