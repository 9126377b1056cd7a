"""The config file, checked."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, cast, get_type_hints

from deskbrid import locations
from deskbrid.policy import profiles
from deskbrid.protocol.decoding import STRICT_JSON
from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.parameters import Param, declare
from deskbrid.protocol.phrases import did_you_mean, nearest, quote

LogLevel = Literal["debug", "info", "warning", "error"]


@dataclass(frozen=True)
class Config:
    socket_path: Annotated[
        str | None, Param("Where the daemon listens, and where clients look for it", "path")
    ] = None
    log_level: Annotated[LogLevel, Param("How much goes to standard error")] = "info"
    mcp_port: Annotated[
        int, Param("Serve MCP over HTTP on this port of 127.0.0.1; 0 for none", range=(0, 65535))
    ] = 0
    idle_seconds: Annotated[
        float, Param("Seconds without input before the input.idle event", range=(0.1, 86400))
    ] = 60
    raw_input_events: Annotated[
        bool,
        Param("Send input.key and input.button events, which show every subscriber what is typed"),
    ] = False
    clipboard_history: Annotated[bool, Param("Remember copied texts, in memory")] = True
    profiles: Annotated[
        dict[str, Any] | None, Param("Profiles by name, as described below", "parameters")
    ] = None


SETTINGS = {
    name: declare(name, hint, default=getattr(Config, name))
    for name, hint in get_type_hints(Config, include_extras=True).items()
}


def load() -> Config:
    settings, text = locations.read_config(STRICT_JSON)
    values = {}
    for name, value in settings.items():
        try:
            if name not in SETTINGS:
                hint = did_you_mean(nearest(name, SETTINGS)[:1], f"Use {', '.join(SETTINGS)}.")
                raise InvalidParams(f"There is no setting {quote(name)}. {hint}")
            if value is not None:
                values[name] = SETTINGS[name].check(value)
                if name == "profiles":
                    profiles.from_config(values[name])
        except InvalidParams as error:
            place = 0
            for word in (name, *cast(tuple[str], error.details.get("where", ()))):
                place = max(place, text.find(quote(word), place))
            line = text.count("\n", 0, place) + 1
            raise InvalidParams(f"{locations.config_path()}, line {line}: {error}") from None
    return Config(**values)
