"""The clients, each on a thread and a connection of its own, and the record of how they fared."""

import collections
import contextlib
import itertools
import random
import threading
import time
import traceback

from tests.rigs.daemon import Wire
from tests.soak.errands import ERRANDS

CLIENTS, DEAF_SUBSCRIBERS = 200, 8
# Input may wait two minutes for its turn.
_HANG_SECONDS = 150


class Failed(Exception):
    """The daemon answered with an error."""


class Broken(Exception):
    """What no disturbance excuses."""


class Record:
    def __init__(self):
        self.requests = 0
        #: Errands that a disturbed server failed, and those that ran out of time in the crush.
        self.excused = self.crowded_out = 0
        self.faults = collections.Counter()

    def fault(self, kind, detail=""):
        if not self.faults[kind]:
            print(f"FAULT {kind}: {str(detail)[:1500]}", flush=True)
        self.faults[kind] += 1


class Client:
    def __init__(self, stage, record, name, seed):
        self.stage, self.record, self.name = stage, record, name
        self.random = random.Random(f"{seed} {name}")
        self.errand, self.longest_wait = None, 0
        self._wire, self._seq = None, 0

    def token(self):
        return f"t{self.random.getrandbits(48):012x}"

    def reconnect(self):
        """At the next request."""
        if self._wire:
            self._wire.close()
        self._wire, self._seq = None, 0

    def send(self, request):
        if not self._wire:
            self._wire = Wire(self.stage.daemon.socket_path)
            self._wire.socket.settimeout(_HANG_SECONDS)
        self.record.requests += 1
        self._wire.send(request)

    def reply_to(self, request):
        began, request_id = time.monotonic(), self.token()
        self.send({**request, "id": request_id})
        while (message := self._wire.read())["type"] == "event":
            if message["seq"] <= self._seq:
                raise Broken(f"An event is out of order: {message}")
            self._seq = message["seq"]
        self.longest_wait = max(self.longest_wait, time.monotonic() - began)
        if message.get("id") != request_id:
            raise Broken(f"{request} was answered by {message}")
        return message

    def ask(self, type, **params):
        return _data_of(self.reply_to({"type": type, **params}))

    def start(self, request):
        return self.ask(**request, **{"async": True})["job_id"]

    def outcome_of(self, job):
        return _data_of(self.ask("jobs.get", job_id=job, wait_ms=1000 * _HANG_SECONDS)["reply"])

    def attempt(self, errand, *, in_a_crowd=False):
        """Whether it went well. If not, the record says why."""
        stage, record, name = self.stage, self.record, errand.run.__name__
        disturbed = stage.disturbed
        self.errand = errand
        try:
            errand.run(self)
            return True
        except (Failed, AssertionError) as error:
            is_refusal = isinstance(error, Failed)
            if errand.needs & (disturbed | stage.disturbed):
                record.excused += 1
            elif in_a_crowd and is_refusal and error.args[0].get("details", {}).get("timed_out"):
                record.crowded_out += 1
            else:
                kind = f"{name} {'failed' if is_refusal else 'got a wrong reply'}"
                record.fault(kind, error if is_refusal else traceback.format_exc(-1))
        except Exception as error:
            record.fault(f"{name} broke", repr(error))
            self.reconnect()
        finally:
            self.errand = None
        return False


def _data_of(reply):
    if reply["status"] == "ok":
        return reply["data"]
    raise (Broken if reply["error"]["code"] == "internal_error" else Failed)(reply["error"])


class Crowd(contextlib.ExitStack):
    """At work for the length of a block. With `server`, only on errands that need it."""

    def __init__(self, stage, record, seed, server=None):
        super().__init__()
        self.turn_to(server)
        self._is_done = threading.Event()
        self._clients = [Client(stage, record, f"client-{n}", seed) for n in range(CLIENTS)]
        for _ in range(0 if server else DEAF_SUBSCRIBERS):
            deaf = self.enter_context(Wire(stage.daemon.socket_path))
            deaf.send({"type": "events.subscribe", "initial": True})
        for client in self._clients:
            thread = threading.Thread(target=self._work, args=(client,), daemon=True)
            thread.start()
            self.callback(thread.join)
        self.callback(self._is_done.set)

    def turn_to(self, server):
        errands = [each for each in ERRANDS if not server or server in each.needs]
        self._menu = errands, list(itertools.accumulate(each.weight for each in errands))

    def is_only_on(self, server):
        return all(server in errand.needs for c in self._clients if (errand := c.errand))

    def _work(self, client):
        while not self._is_done.is_set():
            errands, weights = self._menu
            (errand,) = client.random.choices(errands, cum_weights=weights)
            went_well = len(errands) == len(ERRANDS)
            if errand.places.acquire(blocking=False):
                went_well = client.attempt(errand, in_a_crowd=True)
                errand.places.release()
            if not went_well:
                self._is_done.wait(0.5)
        client.reconnect()
