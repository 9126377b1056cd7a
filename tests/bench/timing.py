"""Timing two ways of doing one thing."""

import statistics
import subprocess
import time

_TURNS = 5


def tool(sandbox, *command, input=None, capture=True):
    """A callable that runs a program with as little cost on our side as Python allows."""
    words, env = list(map(str, command)), sandbox.environment()
    output = subprocess.PIPE if capture else subprocess.DEVNULL
    return lambda: (
        subprocess.run(
            words, env=env, input=input, stdout=output, stderr=subprocess.DEVNULL, check=True
        ).stdout
    )


def _time(work, runs, before):
    times = []
    for _ in range(runs):
        if before:
            before()
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return times


class Report:
    def __init__(self):
        self.missed = []

    def heading(self, name):
        print(f"\n{name:44} {'ours':>11}  {'peer':22} {'':>11} {'ratio':>8}  target")

    def __call__(self, name, peer_name, *, ours, peer, target, runs, before=None, peer_runs=None):
        """A target below 1 is a slowdown to stay within. `before` is not timed."""
        our_times, peer_times, peer_runs = [], [], peer_runs or runs
        _time(ours, 1, before)  # Loads what is loaded on first use.
        # In turns, so that a slow spell of the machine falls on both.
        turns = min(_TURNS, runs, peer_runs)
        for _ in range(turns):
            our_times += _time(ours, runs // turns, before)
            peer_times += _time(peer, peer_runs // turns, before)
        our_time, peer_time = statistics.median(our_times), statistics.median(peer_times)
        ratio = peer_time / our_time
        shown, wanted = (
            (ratio, f"{target:g}x") if target >= 1 else (1 / ratio, f"within {1 / target:g}x")
        )
        times = f"{our_time * 1000:8.3f} ms  {peer_name:22} {peer_time * 1000:8.2f} ms"
        self._row(name, f"{times} {shown:7.2f}x  {wanted}", ratio >= target)

    def at_most(self, name, value, limit, unit):
        self._row(name, f"{value:8.2f} {unit:47}  at most {limit:g}", value <= limit)

    def at_least(self, name, value, limit, unit):
        self._row(name, f"{value:8.2f} {unit:47}  at least {limit:g}", value >= limit)

    def _row(self, name, figures, is_met):
        print(f"{name:44} {figures}{'' if is_met else '  MISSED'}", flush=True)
        if not is_met:
            self.missed.append(name)
