"""`@action`: one typed function declares an action for the daemon and for every client."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.parameters import Param, declare
from deskbrid.protocol.phrases import did_you_mean, nearest, quote

Effect = Literal["read", "change", "admin"]
Handler = TypeVar("Handler", bound=Callable[..., Any])

TIMEOUT = declare(
    "timeout_ms", Annotated[int, Param("Give up after this many milliseconds", range=(1, 86400000))]
)
DRY_RUN = declare("dry_run", Annotated[bool, Param("Check the request and change nothing")])
#: Parameters that every request takes.
ENVELOPE = (TIMEOUT, DRY_RUN)


@dataclass(frozen=True)
class Action:
    name: str
    effect: Effect
    handler: Callable[..., Any]
    #: The types before the handler's slash, which the daemon injects.
    needs: tuple[type, ...]
    #: Optional Python modules that it cannot do without.
    modules: tuple[str, ...]
    params: dict[str, Param]
    result: Any
    example: dict[str, Any]
    #: Refuses bad combinations of the given parameters, which it gets by name. It does no I/O.
    check: Callable[..., object] | None

    @property
    def description(self) -> str:
        return inspect.cleandoc(self.handler.__doc__ or "")

    @property
    def summary(self) -> str:
        return self.description.partition("\n")[0]

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        """The handler's keyword arguments. A null counts as not given."""
        values = {}
        for name, value in given.items():
            if name not in self.params:
                raise self._unknown(name)
            if value is not None:
                values[name] = self.params[name].check(value)
        verb = values.get("action")
        for name, param in self.params.items():
            if name not in values:
                if param.required or verb in param.required_for:
                    raise InvalidParams(f"{self.name} needs {name}: {param.help}.")
            elif (verbs := param.only_for or param.required_for) and verb not in verbs:
                raise InvalidParams(f"{name} goes with action {' or '.join(verbs)}, not {verb}.")
        if self.check:
            self.check(**values)
        return values

    def _unknown(self, name: str) -> InvalidParams:
        close = nearest(name, [*self.params, *(param.name for param in ENVELOPE)])
        hint = did_you_mean(close, f"It takes {', '.join(self.params) or 'none'}.")
        if name == "params":
            hint = "Put parameters beside type, not in an object of their own."
        return InvalidParams(f"{self.name} has no parameter {quote(name)}. {hint}", nearest=close)

    def schema(self) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": {name: param.schema() for name, param in self.params.items()},
            "required": [name for name, param in self.params.items() if param.required],
            "additionalProperties": False,
        }


#: The dispatch table. Importing `deskbrid.actions` fills it.
ACTIONS: dict[str, Action] = {}


def action(
    name: str,
    *,
    effect: Effect,
    example: dict[str, Any] | None = None,
    modules: tuple[str, ...] = (),
    check: Callable[..., object] | None = None,
) -> Callable[[Handler], Handler]:
    """Declare a handler: injected parts before its slash, wire parameters after its star."""

    def register(handler: Handler) -> Handler:
        signature = inspect.signature(handler)
        needs, params = [], {}
        for key, given in signature.parameters.items():
            if given.kind is given.POSITIONAL_ONLY:
                needs.append(given.annotation)
            elif given.default is given.empty:
                params[key] = declare(key, given.annotation, required=True)
            else:
                params[key] = declare(key, given.annotation, default=given.default)
        request = {"type": name, **(example or {})}
        result = signature.return_annotation
        ACTIONS[name] = Action(
            name, effect, handler, tuple(needs), modules, params, result, request, check
        )
        return handler

    return register


def find_action(name: object) -> Action:
    if not isinstance(name, str):
        raise InvalidParams('A request needs "type", an action\'s name. actions.list names them.')
    if name not in ACTIONS:
        close = nearest(name, ACTIONS)
        hint = did_you_mean(close, "actions.list names them all.")
        raise InvalidParams(f"There is no action {quote(name)}. {hint}", nearest=close)
    return ACTIONS[name]
