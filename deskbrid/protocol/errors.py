"""The protocol's six error codes, each an exception with its own exit status."""


class DeskbridError(Exception):
    """The base of every error. Its message names the cause and the remedy."""

    code = "internal_error"
    exit_status = 1

    def __init__(self, message: str, /, **details: object) -> None:
        super().__init__(message)
        self.message = message
        self.details = details

    def to_wire(self) -> dict[str, object]:
        wire: dict[str, object] = {"code": self.code, "message": self.message}
        return {**wire, "details": self.details} if self.details else wire


class InvalidParams(DeskbridError):
    """The request is malformed, ambiguous or past a limit."""

    code = "invalid_params"
    exit_status = 2


class NotFound(DeskbridError):
    """What the request names does not exist."""

    code = "not_found"
    exit_status = 3


class PermissionDenied(DeskbridError):
    """The caller or the daemon is not allowed to do this."""

    code = "permission_denied"
    exit_status = 4


class NotSupported(DeskbridError):
    """This desktop or machine cannot do it, or there is no desktop."""

    code = "not_supported"
    exit_status = 5


class BackendError(DeskbridError):
    """The desktop or an app failed, ignored the request or ran out of time."""

    code = "backend_error"
    exit_status = 6


class InternalError(DeskbridError):
    """A fault in Deskbrid. The daemon's log has the traceback."""

    code = "internal_error"
    exit_status = 7


class DaemonUnreachable(DeskbridError, ConnectionError):
    """No daemon answers on the socket. Clients raise this; it is never on the wire."""

    exit_status = 8


BY_CODE = {
    kind.code: kind
    for kind in (
        InvalidParams,
        NotFound,
        PermissionDenied,
        NotSupported,
        BackendError,
        InternalError,
    )
}


def timed_out(message: str, /, **details: object) -> BackendError:
    return BackendError(message, timed_out=True, **details)
