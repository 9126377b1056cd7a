"""Type annotations as source code, for the client and the reference."""

from types import NoneType, UnionType
from typing import Any, Literal, NotRequired, Union, get_args, get_origin, is_typeddict


def spell(annotation: Any, records: dict[str, Any]) -> str:
    """Adds each TypedDict that it meets to `records`, after those that it refers to."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if is_typeddict(annotation):
        for field in annotation.__annotations__.values():
            spell(field, records)
        if records.setdefault(annotation.__name__, annotation) is not annotation:
            raise TypeError(f"Two records are called {annotation.__name__}")
    elif origin is Literal:
        return f"Literal[{', '.join(map(repr, arguments))}]"
    elif origin in (Union, UnionType):
        return " | ".join(spell(argument, records) for argument in arguments)
    elif origin:
        name = "NotRequired" if origin is NotRequired else origin.__name__
        return f"{name}[{', '.join(spell(argument, records) for argument in arguments)}]"
    return "None" if annotation is NoneType else str(annotation.__name__)
