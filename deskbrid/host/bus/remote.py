"""Another program's objects and signals."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from deskbrid import waiting
from deskbrid.host.bus.errors import Peer, tolerating

if TYPE_CHECKING:
    from deskbrid.host.bus.connection import Call, Connection
    from deskbrid.host.bus.signals import Listener

PROPERTIES = "org.freedesktop.DBus.Properties"
THE_BUS = Peer("org.freedesktop.DBus", "The bus")
#: How services say that an object has gone.
GONE = ("UnknownObject", "UnknownMethod", "UnknownInterface")
# The system bus refuses a connection's calls while 128 are unanswered, and requests share one.
_CALLS_AT_ONCE = 16

Properties = dict[str, Any]
#: By interface, then by path.
Objects = dict[str, dict[str, Properties]]


class Heard(NamedTuple):
    """A signal; or, on a monitor, any message."""

    #: method_call, method_return, error or signal.
    kind: str
    sender: str
    destination: str
    path: str
    interface: str
    member: str
    #: A reply has that of the call that it answers.
    serial: int
    wants_reply: bool
    signature: str
    body: tuple[Any, ...]


def plain(variants: dict[str, tuple[str, Any]]) -> Properties:
    """An a{sv} without its signatures."""
    return {name: value for name, (_, value) in variants.items()}


class Remote(NamedTuple):
    """One interface of one object. A variant is a pair of a signature and a value."""

    connection: "Connection"
    peer: Peer
    path: str
    interface: str

    def at(self, path: str, interface: str | None = None) -> "Remote":
        return Remote(self.connection, self.peer, path, interface or self.interface)

    def call(
        self,
        method: str,
        signature: str = "",
        *arguments: object,
        patience: float = waiting.PATIENCE,
    ) -> tuple[Any, ...]:
        return self.begin(method, signature, *arguments).result(waiting.deadline(patience))

    def begin(self, method: str, signature: str = "", *arguments: object) -> "Call":
        """Send a call without waiting, so that several can be under way at once."""
        return self.connection.begin(self, method, signature, arguments)

    def tell(self, method: str, signature: str = "", *arguments: object) -> None:
        """Send a call whose outcome does not matter. For clearing up, even past a deadline."""
        if self.connection.is_open:
            self.begin(method, signature, *arguments)

    def get(self, name: str) -> Any:
        return self.get_several((self.interface, name))[0]

    def get_several(self, *interfaces_and_names: tuple[str, str]) -> list[Any]:
        """In one round trip."""
        properties = self.at(self.path, PROPERTIES)
        calls = [properties.begin("Get", "ss", *each) for each in interfaces_and_names]
        until = waiting.deadline()
        return [call.result(until)[0][1] for call in calls]

    def set(self, name: str, signature: str, value: object) -> None:
        self.at(self.path, PROPERTIES).call("Set", "ssv", self.interface, name, (signature, value))

    def begin_get_all(self) -> "Call":
        return self.at(self.path, PROPERTIES).begin("GetAll", "s", self.interface)

    def get_all(self) -> Properties:
        return plain(self.begin_get_all().result(waiting.deadline())[0])

    def get_all_of(self, paths: Iterable[str], interface: str) -> dict[str, Properties]:
        """By path. An object that has gone since it was listed is left out."""
        unasked = ((path, self.at(path, interface).begin_get_all()) for path in paths)
        under_way, found = deque(islice(unasked, _CALLS_AT_ONCE)), {}
        while under_way:
            path, call = under_way.popleft()
            under_way.extend(islice(unasked, 1))
            with tolerating(*GONE):
                found[path] = plain(call.result(waiting.deadline())[0])
        return found

    def managed_objects(self) -> Objects:
        """All that lies below this object, as it was at one moment."""
        manager = self.at(self.path, "org.freedesktop.DBus.ObjectManager")
        found: Objects = defaultdict(dict)
        for path, interfaces in manager.call("GetManagedObjects")[0].items():
            for interface, variants in interfaces.items():
                found[interface][path] = plain(variants)
        return found

    def listen(
        self,
        member: str,
        handler: Callable[[Heard], object],
        *,
        below: bool = False,
        arg0: str = "",
    ) -> "Listener":
        """Hear a signal from now on; with `below`, from the objects under this one too.

        The handler runs on the connection's thread, so it must never wait for a reply.
        """
        return self.connection.signals.listen(self, member, handler, below, arg0)
