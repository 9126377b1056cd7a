"""A checked request, and the shape of its reply."""

from typing import Any, NamedTuple, NotRequired, TypedDict

from deskbrid.protocol.action import ACTIONS, ASYNC, DRY_RUN, TIMEOUT, Action, find_action
from deskbrid.protocol.errors import DeskbridError, InvalidParams


class Request(NamedTuple):
    """An action that names this type before its slash gets its own request."""

    action: Action
    values: dict[str, Any]
    #: What it has others do: a batch's steps, or a wait's condition.
    inner: "tuple[Request, ...]" = ()
    given_id: object = None
    timeout_ms: int | None = None
    dry_run: bool = False
    is_async: bool = False

    @property
    def changes_by_itself(self) -> bool:
        """A parameter can make a change of a read, as a screenshot's output does."""
        if self.dry_run or self.action.effect != "read":
            return not self.dry_run
        for name in self.values:
            if (implied := self.action.params[name].implies) and ACTIONS[implied].effect != "read":
                return True
        return False

    @property
    def changes(self) -> bool:
        if self.inner and not self.dry_run:
            return any(each.changes for each in self.inner)
        return self.changes_by_itself


class Reply(TypedDict):
    """The answer to one request: data if status is ok, and otherwise error."""

    type: str
    status: str
    data: NotRequired[Any]
    error: NotRequired[dict[str, Any]]
    id: NotRequired[Any]
    request_id: Any


def parse(message: dict[str, Any]) -> Request:
    given = dict(message)
    given_id = given.pop("id", None)
    if given_id is not None and id_of(message) is None:
        raise InvalidParams("id must be a string or a number.")
    action = find_action(given.pop("type", None))
    timeout_ms, dry_run = given.pop("timeout_ms", None), given.pop("dry_run", None)
    is_async = given.pop("async", None)
    timeout_ms = None if timeout_ms is None else TIMEOUT.check(timeout_ms)
    dry_run = dry_run is not None and DRY_RUN.check(dry_run)
    is_async = is_async is not None and ASYNC.check(is_async)
    values = action.validate(given)
    inner = tuple(action.inner(**values)) if action.inner else ()
    return Request(action, values, inner, given_id, timeout_ms, dry_run, is_async)


def id_of(message: dict[str, Any]) -> object:
    return given if type(given := message.get("id")) in (str, int, float) else None


def reply(outcome: object, given_id: object, made_id: str) -> Reply:
    """`outcome` is the data, or an error. `made_id` stands in if the client gave none."""
    made: Any = (
        {"type": "response", "status": "error", "error": outcome.to_wire()}
        if isinstance(outcome, DeskbridError)
        else {"type": "response", "status": "ok", "data": outcome}
    )
    if given_id is not None:
        made["id"] = given_id
    made["request_id"] = made_id if given_id is None else given_id
    complete: Reply = made
    return complete
