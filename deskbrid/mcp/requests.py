"""What an agent asks for, as a request that is safe to send. Every route passes through here."""

from typing import Any

from deskbrid.generated.tools import AS_DESCRIBED, POINTS, TOOLS
from deskbrid.protocol import limits
from deskbrid.protocol.codec import to_json
from deskbrid.protocol.errors import InvalidParams

#: Hosts refuse more than 1 MB of base64, or a side of 2,000 pixels.
IMAGE_BYTES, IMAGE_SIDE = 700_000, 1999
MOST_IMAGES = 4
# A host shrinks a larger image without a word, and the agent's points would then be off.
_USUAL_SIDE = 1280
#: These last as long as their connection, which for any other request is borrowed.
LASTING = ("events.subscribe", "events.unsubscribe", "files.watch", "files.unwatch")


def prepared(request: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    """Anything else that is wrong with it is for the daemon to name."""
    action = request.get("type")
    if not isinstance(action, str):
        return request
    if action in POINTS:
        return _anchored(request, POINTS[action])
    if action == "screenshot":
        return _as_image(request)
    if action in TOOLS and (tool := TOOLS[action])["fixed"] is not None:
        start = to_json({"type": tool["action"], **tool["fixed"]})
        raise InvalidParams(f"{action} is a tool, not an action. It stands for {start}.")
    if action == "profile.use":
        raise InvalidParams("The profile is set where the server starts: mcp --profile NAME.")
    if action in LASTING and (depth or request.get("async")):
        raise InvalidParams(f"{action} needs a call of its own, outside a batch and not async.")
    steps = request.get("steps")
    if action == "batch" and isinstance(steps, list) and depth < limits.JSON_DEPTH:
        steps = [_step(*numbered, depth) for numbered in enumerate(steps, 1)]
        if (
            sum(isinstance(step, dict) and step.get("inline") is True for step in steps)
            > MOST_IMAGES
        ):
            raise InvalidParams(f"A batch has a limit of {MOST_IMAGES} screenshots. Split it.")
        return {**request, "steps": steps}
    return request


def _step(number: int, step: object, depth: int) -> object:
    try:
        return prepared(step, depth + 1) if isinstance(step, dict) else step
    except InvalidParams as error:
        raise InvalidParams(f"Step {number}: {error.message}") from None


def _anchored(request: dict[str, Any], coordinates: list[str]) -> dict[str, Any]:
    request = dict(request)
    is_on_screen, in_image = request.pop("screen", None), request.get("screenshot_id") is not None
    if type(is_on_screen) is not bool and is_on_screen is not None:
        raise InvalidParams("screen must be true or false.")
    if is_on_screen and in_image:
        raise InvalidParams("Give screenshot_id or screen, not both.")
    if not (is_on_screen or in_image) and any(request.get(c) is not None for c in coordinates):
        raise InvalidParams(
            "Screenshots are scaled, so say what the point refers to. Give the screenshot_id of "
            'the image that you read it from, or "screen": true for desktop coordinates, as in '
            "the bounds of windows, elements and OCR."
        )
    return request


def _as_image(request: dict[str, Any]) -> dict[str, Any]:
    if request.get("output") is not None and not request.get("inline"):
        return request  # A file that was asked for keeps its full size.
    return {
        **request,
        "inline": True,
        "max_size": _at_most(request.get("max_size"), _USUAL_SIDE, IMAGE_SIDE),
        "max_bytes": _at_most(request.get("max_bytes"), IMAGE_BYTES, IMAGE_BYTES),
    }


def _at_most(given: object, usual: int, most: int) -> object:
    if given is None:
        return usual
    return most if isinstance(given, int | float) and given > most else given


def as_described_to_agents(described: dict[str, Any]) -> dict[str, Any]:
    """The reply of actions.describe, where the parameters are different here."""
    if described["name"] in POINTS:
        described["example"]["screen"] = True
    elif described["name"] == "events.unsubscribe":
        described["example"]["subscription_id"] = "sub-0123456789ab"
    del described["summary"]  # The description begins with it.
    return {**described, **AS_DESCRIBED.get(described["name"], {})}
