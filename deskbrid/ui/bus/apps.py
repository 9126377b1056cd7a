"""The apps on the accessibility bus. Each has its own connections, so none stalls another."""

import contextlib
import math
import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from time import monotonic
from typing import TYPE_CHECKING, Any

from deskbrid import waiting
from deskbrid.host.bus.errors import Peer
from deskbrid.host.bus.remote import Remote
from deskbrid.protocol.errors import BackendError, DeskbridError
from deskbrid.ui.bus import atspi
from deskbrid.ui.bus.pipeline import Pipeline, Query
from deskbrid.ui.bus.toolkit import Toolkit
from deskbrid.ui.service import REGISTRY

if TYPE_CHECKING:
    from deskbrid.host.bus.connection import Call, Connection
    from deskbrid.ui.node import Node

_ACCESSIBLE = atspi.PREFIX + "Accessible"
_SPARE_PIPELINES = 2
_MOST_ACTIONS, _MOST_GUESTS = 32, 16


class Silent(BackendError):
    def __init__(self) -> None:
        super().__init__(
            "The app does not answer. It may be busy, stopped or hung.", timed_out=True
        )


class Source(ABC):
    """What answers questions about one app's elements."""

    #: Its name on the bus.
    name: str
    toolkit: Toolkit
    #: By path, the role, name and count of children; None for what must be asked again.
    lasting: dict[str, tuple[Any, Any, Any]]

    @abstractmethod
    def ask(self, calls: Sequence[tuple[str, Query]]) -> list[Any]:
        """Each call's result; None if it failed, as all do once the app has ended."""

    @property
    def extents(self) -> Query:
        return atspi.EXTENTS[self.toolkit.origin]

    def path_of(self, reference: tuple[str, str]) -> str:
        """WebKit keeps a page in another process. There a path starts with that one's name."""
        name, path = reference
        is_foreign = name not in ("", self.name) and path != atspi.NULL
        return name + path if is_foreign else path

    def ask_each(self, nodes: Sequence["Node"], *queries: Query) -> Iterator[tuple[Any, ...]]:
        """Each node, followed by its answers."""
        answers = iter(self.ask([(node.path, query) for node in nodes for query in queries]))
        return zip(nodes, *[answers] * len(queries), strict=True)

    def ask_one(self, path: str, query: Query) -> Any:
        return self.ask([(path, query)])[0]

    def implements(self, path: str, interface: str) -> bool:
        return atspi.PREFIX + interface in (self.ask_one(path, atspi.INTERFACES) or ())

    def actions(self, nodes: Sequence["Node"]) -> dict["Node", list[str]]:
        """The names of each element's own actions, in lower case and by their numbers."""
        slots = [
            (node, index)
            for node, count in self.ask_each(nodes, atspi.ACTION_COUNT)
            for index in range(min(count or 0, _MOST_ACTIONS))
        ]
        answers = self.ask([(node.path, atspi.action_name(index)) for node, index in slots])
        names: dict[Node, list[str]] = {node: [] for node in nodes}
        for (node, _), name in zip(slots, answers, strict=True):
            names[node].append((name or "").lower())
        return names


class App(Source):
    def __init__(self, connection: "Connection", name: str, pid: int | None) -> None:
        self.name, self.pid = name, pid
        self.toolkit, self.lasting = Toolkit(), {}
        #: Which of its top-level elements each window has been found to be.
        self.frames: dict[str, str] = {}
        #: When one of them was last found for the first time.
        self.first_asked_at = 0.0
        #: The window that was read last, and the calls that this took.
        self.last_reading: tuple[str, list[tuple[str, Query]]] = "", []
        self._root = Remote(connection, Peer(name, "The app"), atspi.ROOT, _ACCESSIBLE)
        self._route: tuple[str, str | None] = connection.address, name
        #: The processes whose trees are embedded in its own.
        self._guests: dict[str, App] = {}
        self._spare: list[Pipeline] = []
        #: Sent when the app fell silent, and answered when it is back.
        self._knock: Call | None = None

    def ask(
        self, calls: Sequence[tuple[str, Query]], patience: float = waiting.PATIENCE
    ) -> list[Any]:
        names = [path.partition("/")[0] for path, _ in calls]
        if not any(names):
            return self._ask(calls, patience) if calls else []
        parts: dict[str, list[tuple[str, Query]]] = {name: [] for name in names}
        for name, (path, query) in zip(names, calls, strict=True):
            parts[name].append((path.removeprefix(name), query))
        answers = {
            name: iter(self._owner(name)._ask(part, patience)) for name, part in parts.items()
        }
        return [next(answers[name]) for name in names]

    def _owner(self, name: str) -> "App":
        if name and name not in self._guests:
            if len(self._guests) >= _MOST_GUESTS:
                self._guests.pop(next(iter(self._guests))).close()
            self._guests[name] = App(self._root.connection, name, None)
        return self._guests.get(name, self)

    def _ask(self, calls: Sequence[tuple[str, Query]], patience: float) -> list[Any]:
        with contextlib.ExitStack() as on_failure:
            try:
                pipeline = self._pipeline(patience)
                on_failure.callback(pipeline.close)
                results = pipeline.ask(calls, patience)
            except (TimeoutError, BlockingIOError):
                self._knock = self._root.begin("GetRole")
                raise Silent from None
            except OSError:
                return [None] * len(calls)
            if len(self._spare) < _SPARE_PIPELINES:
                on_failure.pop_all()
                self._spare.append(pipeline)
        return results

    def is_silent(self, patience: float) -> bool:
        """Whether it has yet to come back since it last failed to answer."""
        if knock := self._knock:
            try:
                knock.is_collected or knock.result(waiting.briefly(patience))
            except DeskbridError:
                if not knock.is_collected:
                    return True
            self._knock = None
        return False

    def tell(self, path: str, query: Query) -> bool:
        """Have the app do something. False if it refuses.

        If that opens a modal dialog, GTK 3 reads no more from the connection that asked, and Qt
        holds back its reply until the dialog closes. So the connection is used once, and an answer
        to a later call will do for a reply.
        """
        if name := path.partition("/")[0]:
            return self._owner(name).tell(path.removeprefix(name), query)
        replies: dict[int, Any] = {}
        serials = range(0)
        try:
            with contextlib.closing(Pipeline(*self._route, waiting.deadline())) as pipeline:
                serials = pipeline.send([(path, query), (atspi.ROOT, atspi.ROLE)])
                until = waiting.deadline(2 * waiting.PATIENCE)
                while not replies:
                    pipeline.receive(serials, replies, until)
        except (TimeoutError, BlockingIOError):
            raise Silent from None
        except OSError:
            return bool(serials)  # If it got that far, it was told to quit.
        return replies.get(serials[0], True) not in (None, False)

    def perform(self, node: "Node", wanted: Sequence[str]) -> bool:
        """Do the first of these actions that the element has. False if none, or it refuses."""
        names = self.actions([node])[node]
        name = next((name for name in wanted if name in names), None)
        return name is not None and self.tell(node.path, atspi.do_action(names.index(name)))

    def close(self) -> None:
        for guest in list(self._guests.values()):
            guest.close()
        with contextlib.suppress(IndexError):
            while True:
                self._spare.pop().close()

    def _pipeline(self, patience: float) -> Pipeline:
        with contextlib.suppress(IndexError):
            return self._spare.pop()
        until = waiting.briefly(patience)
        if not self.toolkit.name:
            with contextlib.closing(Pipeline(*self._route, until)) as on_bus:
                queries = atspi.TOOLKIT, atspi.TOOLKIT_VERSION, atspi.OWN_ADDRESS
                toolkit, version, address = on_bus.ask([(atspi.ROOT, q) for q in queries], patience)
            # The socket of an app in a sandbox is out of reach.
            with contextlib.suppress(FileNotFoundError, PermissionError, ConnectionError):
                if address and address.startswith("unix:"):
                    self._spare.append(Pipeline(address, None, until))
                    self._route = address, None
            numbers = re.findall("[0-9]{1,9}", str(version))
            self.toolkit = Toolkit(toolkit or "unknown", tuple(map(int, numbers)))
            return self._pipeline(patience)
        return Pipeline(*self._route, until)


class Apps:
    def __init__(self, connection: "Connection", *, was_off: bool) -> None:
        self.connection = connection
        #: When accessibility was switched on, if that was our doing.
        self.woken_at = monotonic() if was_off else -math.inf
        self._lock = threading.Lock()
        self._known: dict[str, App] = {}

    def present(self) -> list[App]:
        """This asks nothing of the apps themselves."""
        registry = Remote(self.connection, REGISTRY, atspi.ROOT, _ACCESSIBLE)
        with self._lock:
            names = [name for name, _ in registry.call("GetChildren")[0]]
            for name in self._known.keys() - names:
                self._known.pop(name).close()
            for name in set(names) - self._known.keys():
                with contextlib.suppress(DeskbridError):  # It has just ended.
                    (pid,) = self.connection.bus.call("GetConnectionUnixProcessID", "s", name)
                    self._known[name] = App(self.connection, name, pid)
            return list(self._known.values())
