"""How well a name fits an element."""

import re
import unicodedata
from collections.abc import Sequence

from deskbrid.ui import roles
from deskbrid.ui.node import Node

_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
# Of the scripts that put spaces between words, which come before Thai.
_SPACED_LETTER = "[0-9a-z\u00c0-\u0dff]"


def plain(name: str) -> str:
    """Without case, or the colon or dots that a label ends in."""
    text = " ".join(unicodedata.normalize("NFKC", name).translate(_TYPOGRAPHY).casefold().split())
    return text.lstrip("* ").rstrip("*:. ") or text


def best_named(nodes: Sequence[Node], name: str) -> tuple[list[Node], bool]:
    """Those that fit the name best, and whether they do so exactly."""
    wanted = plain(name)
    # "OK" is no part of "Bookmarks", nor "Room 1" of "Room 12".
    start = f"(?<!{_SPACED_LETTER})" if re.match(_SPACED_LETTER, wanted) else ""
    part = re.compile(start + re.escape(wanted) + "(?![.,]?[0-9])" * wanted[-1:].isdigit())
    ranks = {}
    for node in nodes:
        own = plain(node.name)
        is_exact = wanted == own or (node.alias and wanted == plain(node.alias))
        if is_exact or part.search(own):
            is_passive = node.role not in roles.CONTROLS
            is_inexact = (not is_exact, node.role in ("window", "dialog"))
            ranks[node] = (*is_inexact, is_passive, node.names_a_field, not node.is_in_popup)
    best = min(ranks.values(), default=(True,))
    found = [node for node, rank in ranks.items() if rank == best]
    return [node for node in found if node.name == name] or found, not best[0]
