"""A soak is a row of rounds: a disturbance under load, more load, and a look at what is left."""

import contextlib
import itertools
import random
import time

import psutil

from deskbrid import waiting
from tests.rigs.poll import PATIENCE, until
from tests.rigs.sandbox import stopped
from tests.soak import errands
from tests.soak.crowd import Client, Crowd, Record
from tests.soak.errands import ERRANDS
from tests.soak.stage import DISPLAY, EDITOR, SERVERS, SESSION, Stage

# Time for a request to give up, and then for its releases of a button and a key to give up too.
_STALL_SECONDS = 3.5 * waiting.PATIENCE
# A request that waits for a stalled server takes longer than this.
_DELAY_SECONDS = 0.8 * waiting.PATIENCE
_REQUESTS_A_ROUND = 25_000
_REST_SECONDS = 6
# The allocator keeps some of what is freed, and the bounded histories go on filling.
_SPARE_MEGABYTES = 16


class Soak:
    def __init__(self, desktop, seed):
        self.stage, self.record = Stage(desktop), Record()
        self._random = random.Random(seed)
        self._daemon = psutil.Process(self.stage.daemon.process.pid)
        self._probe = Client(self.stage, self.record, "probe", seed)
        self._gestures = itertools.cycle(errands.gestures(3000))

    def run(self, requests):
        kinds = list(itertools.product((self._stall, self._stall_anew, self._kill), SERVERS))
        self._random.shuffle(kinds)
        count = max(len(kinds), requests // _REQUESTS_A_ROUND)
        self._work_until(requests // (count + 1))
        before = self._footprint()
        for number, (disturb, server) in zip(range(1, count + 1), itertools.cycle(kinds)):
            print(f"{self.record.requests:>9,} {disturb.__name__[1:]} {server}", flush=True)
            disturb(server)
            self.stage.mend()
            self._check_input()
            self._work_until(requests * (number + 1) // (count + 1))
            self._check_input()
            self._try_everything()
        self._compare(before, self._footprint())

    def _crowd(self, server=None):
        return Crowd(self.stage, self.record, self._random.random(), server)

    def _work_until(self, total):
        with self._crowd():
            self._let_work(total - self.record.requests)

    def _let_work(self, requests):
        total = self.record.requests + requests
        while self.record.requests < total:
            assert self.stage.daemon.process.poll() is None, "The daemon has ended"
            time.sleep(0.05)

    def _try_everything(self):
        for errand in ERRANDS:
            self._probe.attempt(errand)

    def _kill(self, server):
        with self._crowd():
            self._let_work(self._random.randrange(200, 600))
            self.stage.kill(server)
            self._let_work(200)
            self.stage.restart()
            self._let_work(200)

    def _stall(self, server):
        with self._crowd() as crowd:
            self._let_work(self._random.randrange(200, 600))
            with contextlib.ExitStack() as stack:
                if server == DISPLAY:
                    self._begin_a_gesture(stack)
                stack.enter_context(self.stage.stalled(server))
                crowd.turn_to(server)
                until(lambda: crowd.is_only_on(server), 10 * PATIENCE)
                self._check_others_go_on(server)

    def _begin_a_gesture(self, stack):
        canvas = self.stage.canvas
        client = Client(self.stage, self.record, "holder", self._random.random())
        canvas.clear()
        client.send(next(self._gestures))
        until(lambda: canvas.clicks() or len(canvas.key_events()) > 6, 10 * PATIENCE)
        stack.callback(client.reconnect)

    def _stall_anew(self, server):
        """It stalls before the daemon has had a word from it."""
        stage = self.stage
        with contextlib.ExitStack() as stack:
            with stopped(stage.daemon.process):
                stage.kill(server)
                stage.restart()
                if server == DISPLAY:
                    stack.enter_context(stage.stalled(server))
            stage.disturbed = {server}
            if server != DISPLAY:
                stage.mend()
                stack.enter_context(stage.stalled(server))
            if server == SESSION:
                # Input waits once to hear whether the screen is locked.
                self._probe.attempt(next(e for e in ERRANDS if e.run is errands.point))
            with self._crowd(server):
                self._check_others_go_on(server)
                stack.close()

    def _check_others_go_on(self, server):
        others = [errand for errand in ERRANDS if server not in errand.needs]
        end = time.monotonic() + _STALL_SECONDS
        while time.monotonic() < end:
            for errand in others:
                self._probe.longest_wait = 0
                self._probe.attempt(errand)
                if (wait := self._probe.longest_wait) > _DELAY_SECONDS:
                    kind = f"a stalled {server} delayed {errand.run.__name__}"
                    self.record.fault(kind, f"{wait:.1f} s")
            time.sleep(0.2)

    def _check_input(self):
        stage = self.stage
        # The gestures of vanished clients are over once this has had its turn.
        stage.client.input_keyboard("type", text=".", window_id=EDITOR)
        self._expect("stuck", lambda: stage.editor.held() + stage.canvas.held(), [])
        self._expect("the keymap is altered", lambda: stage.desktop.keymap() == stage.keymap, True)
        self._expect("typed text is lost", self._lost_texts, [])
        stage.typed.clear()
        if (key := stage.key_as_seen()) != "A":
            self.record.fault("Caps Lock is lost, or Shift is stuck", key)

    def _lost_texts(self):
        received = self.stage.editor.text()
        return [text for text in self.stage.typed if text not in received]

    def _expect(self, kind, probe, expected):
        try:
            until(lambda: probe() == expected)
        except AssertionError:
            self.record.fault(kind, probe())

    def _footprint(self):
        """At rest, after the same steps each time, so that the same connections are open."""
        for server in (DISPLAY, SESSION):
            self.stage.kill(server)
        self.stage.restart()
        self.stage.mend()
        self._try_everything()
        self._probe.reconnect()
        self._check_rest()
        return {
            "threads": self._daemon.num_threads(),
            "descriptors": self._daemon.num_fds(),
            "children": len(self._daemon.children()),
            "megabytes": self._daemon.memory_info().rss >> 20,
        }

    def _check_rest(self):
        end = time.monotonic() + 3 * PATIENCE
        while True:
            before = self._wakeups()
            time.sleep(_REST_SECONDS)
            if (after := self._wakeups()) == before:
                return
            if time.monotonic() > end:
                return self.record.fault("it wakes at rest", after - before)

    def _wakeups(self):
        found = set()
        for thread in self._daemon.threads():
            with contextlib.suppress(psutil.NoSuchProcess):
                found.add((thread.id, sum(psutil.Process(thread.id).num_ctx_switches())))
        return found

    def _compare(self, before, after):
        print("At rest:", ", ".join(f"{name} {before[name]} to {after[name]}" for name in before))
        for name in before:
            if after[name] > before[name] + (_SPARE_MEGABYTES if name == "megabytes" else 0):
                self.record.fault(f"{name} grew", after[name] - before[name])
