"""See and drive a Linux desktop. Start with `from deskbrid import Client`."""

from deskbrid.protocol.errors import (
    BackendError,
    DaemonUnreachable,
    DeskbridError,
    InternalError,
    InvalidParams,
    NotFound,
    NotSupported,
    PermissionDenied,
)

__version__ = "0.1.0"
__all__ = [
    "BackendError",
    "Client",
    "DaemonUnreachable",
    "DeskbridError",
    "InternalError",
    "InvalidParams",
    "NotFound",
    "NotSupported",
    "PermissionDenied",
]

# Every CLI call imports this module, and `typing` alone would cost it 3 ms.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from deskbrid.client import Client
else:

    def __getattr__(name: str) -> type:
        if name != "Client":
            raise AttributeError(f"module 'deskbrid' has no attribute {name!r}")
        from deskbrid.client import Client

        return Client
