"""Listing and calling tools. The generator's `tools.py` says which there are."""

from typing import Any

from deskbrid.generated.tools import TOOLS, USUAL
from deskbrid.mcp import requests
from deskbrid.mcp.calls import Call
from deskbrid.mcp.connections import Pool
from deskbrid.mcp.results import Result, Results
from deskbrid.mcp.rpc import INVALID_PARAMS, RpcError
from deskbrid.mcp.subscriptions import Subscriptions
from deskbrid.protocol.errors import DeskbridError, InvalidParams
from deskbrid.protocol.phrases import did_you_mean, nearest, quote

_ENVELOPE = ("timeout_ms", "dry_run", "async")
_PYTHON_TYPES = {"string": str, "integer": int, "object": dict}
#: The server's own tools that are listed whatever else is.
_ALWAYS = ("deskbrid_describe", "deskbrid_call", "deskbrid_read_more")


def chosen(words: list[str] | None) -> list[str]:
    """The tools for `--tools`: domains, `default` or `all`."""
    domains = {word.strip() for listed in words or ["default"] for word in listed.split(",")}
    domain_of = {name: tool["action"].partition(".")[0] for name, tool in TOOLS.items()}
    known = ["default", "all", *sorted(set(domain_of.values()) - {""})]
    for word in sorted(domains - set(known)):
        hint = did_you_mean(nearest(word, known)[:1], f"Use {', '.join(known)}.")
        raise InvalidParams(f"There are no tools called {quote(word)}. {hint}")
    return [
        name
        for name, domain in domain_of.items()
        if domains & {"all", domain} or name in (USUAL if "default" in domains else _ALWAYS)
    ]


class Toolbox:
    def __init__(self, pool: Pool, words: list[str] | None) -> None:
        self._pool, self._names = pool, chosen(words)
        self._results, self._subscriptions = Results(), Subscriptions(pool)

    def listed(self, call: Call) -> list[object]:
        allowed = {"", *(action["name"] for action in self._actions(call))}
        return [TOOLS[n]["definition"] for n in self._names if TOOLS[n]["action"] in allowed]

    def call(self, name: object, arguments: object, call: Call) -> Result:
        if not isinstance(name, str) or name not in TOOLS:
            hint = did_you_mean(nearest(str(name), self._names)[:1], "tools/list names them.")
            raise RpcError(INVALID_PARAMS, f"There is no tool {quote(name)}. {hint}")
        if arguments is None:
            arguments = {}
        elif not isinstance(arguments, dict):
            raise RpcError(INVALID_PARAMS, "arguments must be an object.")
        try:
            return self._use(name, _checked(name, arguments), call)
        except DeskbridError as error:
            return self._results.of_error(error.to_wire())
        except RecursionError:
            return self._results.of_error(InvalidParams("It is nested too deeply.").to_wire())

    def _use(self, name: str, given: dict[str, Any], call: Call) -> Result:
        if (fixed := TOOLS[name]["fixed"]) is not None:
            return self._perform(TOOLS[name]["action"], fixed | given, call)
        if name == "deskbrid_call":
            return self._perform(given["action"], given.get("params", {}), call)
        if name == "deskbrid_read_more":
            return self._results.more(given["result_id"], given["offset"])
        if name == "deskbrid_describe":
            return self._results.of_data(self._describe(given.get("action", ""), call))
        handle, wait_ms = given["subscription_id"], given.get("wait_ms", 0)
        return self._results.of_data(
            self._subscriptions.read(handle, wait_ms, given.get("after"), call)
        )

    def _perform(self, action: str, params: dict[str, Any], call: Call) -> Result:
        # An action's example has its type, and is often copied whole.
        if params.get("type", action) != action or "id" in params:
            raise InvalidParams("params holds only the action's parameters, with no type or id.")
        request = requests.prepared({"type": action, **params})
        if action in requests.LASTING:
            return self._results.of_data(self._subscriptions.perform(request, call))
        return self._results.of_reply(self._pool.ask(request, call), action)

    def _actions(self, call: Call) -> list[dict[str, str]]:
        """Those that the profile allows."""
        listed = self._pool.data({"type": "actions.list"}, call)["actions"]
        return [action for action in listed if action["name"] != "profile.use"]

    def _describe(self, name: str, call: Call) -> object:
        summaries = {action["name"]: action["summary"] for action in self._actions(call)}
        below = {n: text for n, text in summaries.items() if not name or n.startswith(f"{name}.")}
        if name not in summaries and (below or not name):
            return below
        described = self._pool.data({"type": "actions.describe", "name": name}, call)
        return requests.as_described_to_agents(described)


def _checked(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """A tool takes only what it lists, or its annotations could promise too little."""
    tool = TOOLS[name]
    schema, is_own = tool["definition"]["inputSchema"], tool["fixed"] is None
    known = schema["properties"]
    given = {key: value for key, value in arguments.items() if value is not None}
    for key, value in given.items():
        if key not in known and (is_own or key not in _ENVELOPE):
            takes = f"It takes {', '.join(known) or 'none'}."
            hint = did_you_mean(nearest(key, known)[:1], takes)
            raise InvalidParams(f"{name} has no parameter {quote(key)}. {hint}")
        if is_own:  # The daemon checks the others.
            given[key] = _checked_value(key, value, known[key])
    for key in schema.get("required", ()):
        if key not in given:
            raise InvalidParams(f"{name} needs {key}: {known[key]['description']}.")
    return given


def _checked_value(key: str, value: Any, schema: dict[str, Any]) -> Any:
    if type(value) is float and value.is_integer():
        value = int(value)  # An integer to JSON Schema, and how some hosts send every number.
    if type(value) is not _PYTHON_TYPES[schema["type"]]:
        raise InvalidParams(f"{key} must be a JSON {schema['type']}, not {quote(value)}.")
    if "maximum" in schema and not schema["minimum"] <= value <= schema["maximum"]:
        raise InvalidParams(f"{key} must be from {schema['minimum']} to {schema['maximum']}.")
    return value
