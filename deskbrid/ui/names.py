"""How well a name fits an element."""

import re
import unicodedata
from collections.abc import Sequence

from deskbrid.ui import roles
from deskbrid.ui.node import Node

_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def plain(name: str) -> str:
    """Without case, or the colon or dots that a label ends in."""
    text = " ".join(unicodedata.normalize("NFKC", name).translate(_TYPOGRAPHY).casefold().split())
    return text.lstrip("* ").rstrip("*:. ") or text


def best_named(nodes: Sequence[Node], name: str) -> tuple[list[Node], bool]:
    """Those that fit the name best, and whether they do so exactly."""
    wanted = plain(name)
    # "OK" is no part of "Bookmarks".
    part = re.compile(("(?<![a-z0-9])" if wanted[:1].isalnum() else "") + re.escape(wanted))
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
