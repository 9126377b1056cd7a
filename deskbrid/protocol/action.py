"""`@action`: one typed function declares an action for the daemon and for every client."""

import functools
import importlib
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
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
ASYNC = declare("async", Annotated[bool, Param("Return a job_id at once, and carry on as a job")])
#: Parameters that every request takes.
ENVELOPE = (TIMEOUT, DRY_RUN, ASYNC)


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
    #: Gets the parameters by name, and gives the Requests that it has others carry out.
    inner: Callable[..., Iterable[Any]] | None = None
    #: For a condition: the action or event that tells the same, and whose rights it takes.
    acts_as: str = ""
    #: A parameter that, if given, stands in for the desktop. The handler gets None for its parts.
    instead_of_desktop: str = ""

    @functools.cached_property
    def may_change(self) -> bool:
        """If not, no request for it is a change."""
        implied = (ACTIONS[param.implies] for param in self.params.values() if param.implies)
        return bool(self.inner) or any(each.effect != "read" for each in (self, *implied))

    @property
    def description(self) -> str:
        text = inspect.cleandoc(self.handler.__doc__ or "")
        if "condition" not in self.params:
            return text
        return "\n\n".join([text, *(each.usage for each in CONDITIONS.values())])

    @property
    def usage(self) -> str:
        names = (name if param.required else f"[{name}]" for name, param in self.params.items())
        return f"{self.name} {' '.join(names)}: {self.description}"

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
                    choices = f" ({', '.join(param.choices)})" if param.choices else ""
                    raise InvalidParams(f"{self.name} needs {name}: {param.help}{choices}.")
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


class Table(Mapping[str, Action]):
    """Actions by name. A module is loaded on first use, which keeps the daemon small at rest."""

    def __init__(self) -> None:
        #: By name, the module that declares it.
        self.homes: dict[str, str] = {}
        self.declared: dict[str, Action] = {}
        self._ready: dict[str, Action] = {}

    def __getitem__(self, name: str) -> Action:
        if name not in self._ready:
            # Even if it is declared already: another thread may be halfway through the module.
            importlib.import_module(self.homes[name])
            self._ready[name] = self.declared[name]
        return self._ready[name]

    def __contains__(self, name: object) -> bool:
        return name in self.homes

    def __iter__(self) -> Iterator[str]:
        return iter(self.homes)

    def __len__(self) -> int:
        return len(self.homes)


#: The dispatch table. Importing `deskbrid.actions` fills it.
ACTIONS = Table()
#: What wait.for can wait for. They are declared like actions, with `@condition`.
CONDITIONS = Table()


def action(
    name: str,
    *,
    effect: Effect,
    example: dict[str, Any] | None = None,
    modules: tuple[str, ...] = (),
    check: Callable[..., object] | None = None,
    inner: Callable[..., Iterable[Any]] | None = None,
    acts_as: str = "",
    instead_of_desktop: str = "",
    table: Table = ACTIONS,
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
        table.declared[name] = Action(
            name=name,
            effect=effect,
            handler=handler,
            needs=tuple(needs),
            modules=modules,
            params=params,
            result=signature.return_annotation,
            example={"type": name, **(example or {})},
            check=check,
            inner=inner,
            acts_as=acts_as,
            instead_of_desktop=instead_of_desktop,
        )
        return handler

    return register


def condition(name: str, *, acts_as: str, **more: Any) -> Callable[[Handler], Handler]:
    return action(name, effect="read", acts_as=acts_as, table=CONDITIONS, **more)


def find_action(name: object) -> Action:
    if not isinstance(name, str):
        raise InvalidParams('A request needs "type", an action\'s name. actions.list names them.')
    if name not in ACTIONS.homes:
        close = nearest(name, ACTIONS)
        hint = did_you_mean(close, "actions.list names them all.")
        raise InvalidParams(f"There is no action {quote(name)}. {hint}", nearest=close)
    return ACTIONS[name]
