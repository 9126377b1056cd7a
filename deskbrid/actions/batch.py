"""Several requests in one round trip."""

import contextlib
from collections.abc import Callable, Hashable, Iterator
from typing import Annotated, Any, TypedDict

from deskbrid import waiting
from deskbrid.control.gestures import Gestures
from deskbrid.protocol import codec, limits
from deskbrid.protocol.action import action
from deskbrid.protocol.errors import DeskbridError, InvalidParams, PermissionDenied
from deskbrid.protocol.parameters import Param
from deskbrid.protocol.request import Reply, Request, parse, reply
from deskbrid.running import waits
from deskbrid.running.performer import Performer

# control.pause would wait for the turn that its own batch has.
_NO_STEPS = ("batch", "profile.use", "control.pause")


class BatchResults(TypedDict):
    results: list[Reply]


def _parse_steps(steps: list[dict[str, Any]], **_: object) -> Iterator[Request]:
    for index, step in enumerate(steps):
        try:
            if (name := step.get("type")) in _NO_STEPS:
                raise InvalidParams(f"{name} cannot be a step. Send it by itself.")
            if (request := parse(step)).is_async:
                raise InvalidParams("A step cannot be async. Put async on the batch.")
        except InvalidParams as error:
            raise InvalidParams(
                f"Step {index + 1} is wrong, so none ran. {error}", **error.details, step=index + 1
            ) from None
        yield request


def _span_of_input(steps: tuple[Request, ...]) -> range:
    """From the first change, which may set the focus, to the last input."""
    inputs = [n for n, step in enumerate(steps) if step.changes and Gestures in step.action.needs]
    # The job to be cancelled may have the turn.
    changes = (n for n, s in enumerate(steps) if s.changes and s.action.name != "jobs.cancel")
    return range(next(changes), inputs[-1] + 1) if inputs else range(0)


@action(
    "batch",
    effect="read",
    inner=_parse_steps,
    example={
        "steps": [
            {"type": "windows.activate_or_launch", "app_id": "xterm"},
            {"type": "input.keyboard", "action": "type", "text": "date\n"},
            {"type": "screenshot", "window_id": "xterm"},
        ]
    },
)
def batch(
    request: Request,
    performer: Performer,
    gestures: Gestures,
    /,
    *,
    steps: Annotated[list[dict[str, Any]], Param("The requests, in order", "requests")],
    stop_on_error: Annotated[bool, Param("Leave out the steps after one that fails")] = True,
) -> BatchResults:
    """Run several requests in order. Its effect is that of its steps.

    Every step is checked and authorised before the first runs, and no other client's input comes
    between theirs. results has the reply of each step that ran. If one fails, the batch fails
    with that step's code and has the results in its details; keys that it held are released.
    """
    results: list[Reply] = []
    failure: DeskbridError | None = None
    span, size = _span_of_input(request.inner), 0
    left_held: Callable[[], set[Hashable]] | None = None
    with contextlib.ExitStack() as turn, contextlib.ExitStack() as head_starts:
        for index, step in enumerate(request.inner):
            goes_on = not stop_on_error
            try:
                if index:
                    waiting.checkpoint()
                    size += sum(map(len, codec.pieces(results[-1])))
                if size > limits.BATCH_RESULT_BYTES:
                    raise _too_much()
                if span and index == span.start:
                    left_held = turn.enter_context(gestures.series())
            except DeskbridError as error:
                failure, goes_on = _failure(index, step, error, "did not run"), False
                if isinstance(error, PermissionDenied):
                    performer.record(step, error)
            else:
                if step.changes and index + 1 < len(request.inner):
                    waits.anticipate(performer, request.inner[index + 1], head_starts)
                with waiting.within(step.timeout_ms):
                    outcome = performer.outcome(step)
                results.append(reply(outcome, step.given_id, str(index + 1)))
                if isinstance(outcome, DeskbridError):
                    failure = failure or _failure(index, step, outcome, "failed")
            is_last = bool(failure) and not goes_on
            if left_held and (is_last or index >= span[-1]):
                if failure:
                    gestures.release(*left_held())
                # While it holds a key, another's input would be altered by it.
                if not left_held():
                    left_held = None
                    turn.close()
            if is_last:
                break
    if failure:
        failure.details["results"] = results
        raise failure
    return {"results": results}


def _failure(index: int, step: Request, error: DeskbridError, verb: str) -> DeskbridError:
    message = f"Step {index + 1} ({step.action.name}) {verb}. {error.message}"
    flags = {name: value for name, value in error.details.items() if value is True}
    return type(error)(message, **flags, step=index + 1)


def _too_much() -> InvalidParams:
    return InvalidParams(
        f"The results are past the limit of {limits.BATCH_RESULT_BYTES} bytes. Send fewer steps.",
        limit="batch_result_bytes",
        value=limits.BATCH_RESULT_BYTES,
    )
