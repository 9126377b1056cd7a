"""Saying why a locator has not led to one usable element."""

from deskbrid.control.matching import label
from deskbrid.protocol.errors import BackendError, DeskbridError, InvalidParams, NotFound
from deskbrid.protocol.phrases import did_you_mean, nearest, quote
from deskbrid.ui.names import plain
from deskbrid.ui.node import Node, View
from deskbrid.ui.seeing.elements import as_elements, line_of, refs_of
from deskbrid.ui.seeing.memory import MEMORY

_LISTED = 10


def named(view: View, node: Node) -> str:
    return f"The {node.role} {quote(node.name)} [{refs_of(view, [node])[0]}]"


def blocked(view: View, node: Node) -> NotFound:
    dialog = quote(view.blocker_of(node))
    return NotFound(f"{named(view, node)} is behind the dialog {dialog}. Answer or close it.")


class Unsuited(InvalidParams):
    def __init__(self, view: View, node: Node, wanted: str) -> None:
        why = "read-only, so it is " if "readonly" in node.states() else ""
        super().__init__(f"{named(view, node)} is {why}not {wanted}.")


def ambiguous(wanted: str, matches: list[tuple[View, Node]]) -> InvalidParams:
    listed = matches[:_LISTED]
    is_spread = len({view for view, _ in matches}) > 1
    lines = [
        line_of(node, refs_of(view, [node])[0]) + (f" in {label(view.window)}" if is_spread else "")
        for view, node in listed
    ]
    return InvalidParams(
        f"There is more than one {wanted}: {'; '.join(lines)}"
        f"{f'; and {len(matches) - _LISTED} more' if len(matches) > _LISTED else ''}. "
        "Give a ref, or add role, nth or window_id.",
        matches=as_elements(listed),
    )


def nothing(wanted: str, name: str, views: list[View]) -> DeskbridError:
    if views and views[0].is_silent:
        return BackendError(
            f"{label(views[0].window)}: {views[0].problem} Try again, or name another window_id.",
            timed_out=True,
        )
    names = {plain(n.name): n for view in reversed(views) for n in view.root.walk() if n.name}
    close = [names[each] for each in nearest(plain(name), names)]
    hint = did_you_mean(
        [f"the {node.role} {quote(node.name)}" for node in close],
        "ui.snapshot lists them.",
    )
    if MEMORY.looks_like_ref(name):
        hint = "That looks like a ref: give it as ref."
    problems = [f"{label(view.window)}: {view.problem} " for view in views if view.problem]
    where = f" in {label(views[0].window)}" if len(views) == 1 else ""
    return NotFound(
        f"There is no {wanted}{where}. {''.join(problems[:3])}{hint}",
        nearest=[node.name for node in close],
        timed_out=True,
    )
