"""wait.for. Its conditions are in the modules `wait_*`."""

import time
from collections.abc import Iterator
from typing import Annotated, Any, TypedDict

from deskbrid.protocol.action import CONDITIONS, action
from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.parameters import Param
from deskbrid.protocol.phrases import did_you_mean, nearest, quote
from deskbrid.protocol.request import Request
from deskbrid.running import waits
from deskbrid.running.performer import Performer


class Met(TypedDict):
    value: Any
    elapsed_ms: int


def _parse_condition(condition: str, params: dict[str, Any] | None = None) -> Iterator[Request]:
    if not (found := CONDITIONS.get(condition.replace("-", "_"))):
        hint = did_you_mean(nearest(condition, CONDITIONS), f"Use {', '.join(CONDITIONS)}.")
        raise InvalidParams(f"There is no condition {quote(condition)}. {hint}")
    if "timeout_ms" in (params or ()):
        raise InvalidParams("Put timeout_ms beside condition, not in params.")
    yield Request(found, found.validate(params or {}))


@action(
    "wait.for",
    effect="read",
    inner=_parse_condition,
    example={"condition": "window_exists", "params": {"app_id": "xterm"}},
)
def wait_for(
    request: Request,
    performer: Performer,
    /,
    *,
    condition: Annotated[str, Param("What to wait for")],
    params: Annotated[
        dict[str, Any] | None, Param("The condition's parameters", "parameters", positional=True)
    ] = None,
) -> Met:
    """Wait until a condition is met, for 30 seconds unless timeout_ms says otherwise.

    Running out of time is not_found with details.timed_out. In a batch, screenshot_changed and
    notification count from before the preceding step, if that is a change. The conditions are:
    """
    started = time.monotonic()
    value = waits.wait(performer, request.inner[0])
    return {"value": value, "elapsed_ms": round((time.monotonic() - started) * 1000)}
