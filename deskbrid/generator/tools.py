"""The MCP server's table of tools. Hosts accept only the plainest JSON Schema."""

import pprint
from collections.abc import Iterable
from typing import Any

from deskbrid.generator.code import NOTICE
from deskbrid.generator.usual_tools import (
    OWN_TOOLS,
    SUBSCRIPTION_ID,
    TOOLS,
    UNSUBSCRIBE,
    OwnTool,
    Tool,
)
from deskbrid.protocol.action import ACTIONS, TIMEOUT
from deskbrid.protocol.parameters import COORDINATE_RANGE

_PREFIX = "deskbrid_"
_SCREEN = {
    "type": "boolean",
    "description": "Take them as desktop coordinates, as in the bounds of windows and elements",
}
# Not "the desktop's edge": with screenshot_id it is the image's.
_EDGES = {"x": "Pixels from the left", "y": "Pixels from the top"}


def _coordinates(action: str) -> list[str]:
    """The parameters that can be pixels of a screenshot."""
    params = ACTIONS[action].params
    found = [name for name in params if name.rpartition("_")[2] in ("x", "y")]
    return found if "screenshot_id" in params else []


def _object(properties: dict[str, Any], required: Iterable[str]) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": "object", "properties": properties}
    return {**schema, "required": needed} if (needed := list(required)) else schema


def _for_hosts(schema: dict[str, Any]) -> dict[str, Any]:
    """Every word costs the agent, and these tell it nothing: a vast range, an empty default."""
    is_vast = schema.get("maximum", 0) >= COORDINATE_RANGE[1]
    idle = ("minimum", "maximum") * is_vast + ("default",) * (not schema.get("default"))
    schema = {key: value for key, value in schema.items() if key not in idle}
    if "items" in schema:
        schema["items"] = _for_hosts(schema["items"])
    # Some hosts strip an object of the members that its schema does not name.
    if schema["type"] == "object" and "properties" not in schema:
        schema.setdefault("additionalProperties", True)
    return schema


def _schema(tool: Tool) -> dict[str, Any]:
    if tool.action == "events.unsubscribe":
        return _object({"subscription_id": SUBSCRIPTION_ID}, ["subscription_id"])
    verb = tool.fixed.get("action")
    params = [
        param
        for name, param in ACTIONS[tool.action].params.items()
        if name not in (*tool.fixed, *tool.without)
        and (not verb or verb in (param.only_for or param.required_for or (verb,)))
    ]
    properties = {
        param.name: _for_hosts(param.schema()) for param in params + [TIMEOUT] * tool.waits
    }
    for name, default in tool.defaults.items():
        properties[name]["default"] = default
    for name in _coordinates(tool.action):
        properties[name]["description"] = _EDGES[name[-1]]
        properties["screen"] = _SCREEN
    return _object(properties, (p.name for p in params if p.required or verb in p.required_for))


def _definition(
    name: str, description: str, schema: dict[str, Any], only_reads: bool
) -> dict[str, Any]:
    return {
        "name": _PREFIX + name,
        "description": description,
        "inputSchema": schema,
        # One key or click can delete or send anything, so no change is promised to be harmless.
        "annotations": {
            "readOnlyHint": only_reads,
            "destructiveHint": not only_reads,
            "idempotentHint": only_reads,
            "openWorldHint": not only_reads,
        },
    }


def _for_action(name: str, tool: Tool) -> dict[str, Any]:
    action, schema = ACTIONS[tool.action], _schema(tool)
    step = "".join(f', {key} "{value}"' for key, value in tool.fixed.items())
    description = " ".join((tool.description or action.description).split())
    # Hosts run a read-only tool unasked. With these, an action writes a file or runs others.
    only_reads = action.effect == "read" and not {"overwrite", "steps"} & {*schema["properties"]}
    definition = _definition(
        name, f"{description} (Action {action.name}{step})", schema, only_reads
    )
    # A caller can replace only those that the schema lists, which are the defaults.
    preset = {**tool.defaults, **tool.fixed}
    return {"action": action.name, "fixed": preset, "definition": definition}


def _own(name: str, tool: OwnTool) -> dict[str, Any]:
    schema = _object(tool.properties, tool.required)
    definition = _definition(name, tool.description, schema, tool.only_reads)
    return {"action": tool.action, "fixed": None, "definition": definition}


def table() -> str:
    usual = [_for_action(name, tool) for name, tool in TOOLS.items()]
    usual += [_own(name, tool) for name, tool in OWN_TOOLS.items()]
    covered = {tool.action for tool in TOOLS.values() if not tool.fixed} | {"profile.use"}
    plain = {name: Tool(name) for name in ACTIONS} | {UNSUBSCRIBE.action: UNSUBSCRIBE}
    others = [_for_action(n.replace(".", "_"), plain[n]) for n in sorted(ACTIONS.keys() - covered)]
    points = {name: found for name in sorted(ACTIONS) if (found := _coordinates(name))}
    described: dict[str, dict[str, object]] = {n: {"schema": _schema(plain[n])} for n in points}
    for tool in (TOOLS["subscribe"], UNSUBSCRIBE):
        described[tool.action] = {"description": tool.description, "schema": _schema(tool)}
    tables = {
        "USUAL": [tool["definition"]["name"] for tool in usual],
        "POINTS": points,
        "AS_DESCRIBED: dict[str, Any]": described,
        "TOOLS: dict[str, Any]": {tool["definition"]["name"]: tool for tool in usual + others},
    }
    return f"{NOTICE}\nfrom typing import Any\n\n" + "".join(
        f"{name} = {pprint.pformat(value, width=160, sort_dicts=False)}\n"
        for name, value in tables.items()
    )
