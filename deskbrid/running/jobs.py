"""Requests that go on in the background, and their replies."""

import os
import threading
import time
from collections.abc import Callable
from typing import Literal, NotRequired, TypedDict

from deskbrid import waiting
from deskbrid.control.events import EventHub, Subscriber
from deskbrid.policy.rights import Rights
from deskbrid.protocol import codec, limits
from deskbrid.protocol.errors import BackendError, DeskbridError, InvalidParams, NotFound
from deskbrid.protocol.phrases import quote
from deskbrid.protocol.request import Reply, Request, reply
from deskbrid.services import Service


class JobState(TypedDict):
    """A request sent with async. A job that was cancelled too late to stop it is finished."""

    job_id: str
    action: str
    state: Literal["running", "finished", "cancelled"]
    started_at: float
    reply: NotRequired[Reply]


class Job:
    def __init__(self, request: Request, rights: Rights) -> None:
        # An id from an earlier daemon must not name a job of this one.
        self.id = f"job_{os.urandom(5).hex()}"
        # Not the request, which can hold typed text or a password.
        self.action, self.given_id, self.rights = request.action.name, request.given_id, rights
        self.is_cancelled = False
        self.reply: Reply | None = None
        self.reply_bytes = 0
        self.ended = threading.Event()
        self._started_at = time.time()

    def interruption(self) -> DeskbridError | None:
        if self.is_cancelled:
            return BackendError("The job was cancelled.", cancelled=True)
        return None

    def ends_by(self, until: float) -> bool:
        for step in waiting.steps(until):
            if self.ended.wait(waiting.remaining(step)):
                break
            waiting.stop_if_interrupted()
        return self.ended.is_set()

    def state(self, *, with_reply: bool = True) -> JobState:
        state: JobState = {
            "job_id": self.id,
            "action": self.action,
            "state": "running",
            "started_at": self._started_at,
        }
        if answer := self.reply:
            was_stopped = answer.get("error", {}).get("details", {}).get("cancelled")
            state["state"] = "cancelled" if was_stopped else "finished"
            if with_reply:
                state["reply"] = answer
        return state


class Jobs(Service):
    """A job is shown only to connections whose rights cover those that it runs with."""

    def __init__(self, hub: EventHub) -> None:
        self._hub = hub
        self._lock = threading.Lock()
        self._jobs: dict[str, Job] = {}

    def start(
        self,
        request: Request,
        rights: Rights,
        origin: Subscriber,
        run: Callable[[waiting.Interruption], object],
    ) -> str:
        job = Job(request, rights)
        with self._lock:
            if sum(not each.reply for each in self._jobs.values()) >= limits.RUNNING_JOBS:
                raise InvalidParams(
                    f"The daemon runs its limit of {limits.RUNNING_JOBS} jobs. Cancel some.",
                    limit="running_jobs",
                    value=limits.RUNNING_JOBS,
                )
            self._jobs[job.id] = job
        origin.expect()
        threading.Thread(
            target=lambda: self._finish(job, run(job.interruption), origin), name="job", daemon=True
        ).start()
        return job.id

    def seen_with(self, rights: Rights) -> list[Job]:
        with self._lock:
            return [job for job in self._jobs.values() if rights.covers(job.rights)]

    def find(self, job_id: str, rights: Rights) -> Job:
        if (job := self._jobs.get(job_id)) and rights.covers(job.rights):
            return job
        raise NotFound(f"There is no job {quote(job_id)}. jobs.list names those that are kept.")

    def is_busy(self) -> bool:
        with self._lock:
            return any(not job.reply for job in self._jobs.values())

    def stop(self) -> None:
        with self._lock:
            for job in self._jobs.values():
                job.is_cancelled = True

    def _finish(self, job: Job, outcome: object, origin: Subscriber) -> None:
        answer = reply(outcome, job.given_id, job.id)
        job.reply_bytes = sum(map(len, codec.pieces(answer)))
        with self._lock:
            job.reply = answer
            self._forget_oldest(job)
        with self._hub.lock:
            audience = [
                each
                for each in self._hub.subscribers
                if isinstance(each.rights, Rights) and each.rights.covers(job.rights)
            ]
            self._hub.deliver("job.finished", job.state(), audience, unasked=origin)
        job.ended.set()

    def _forget_oldest(self, newest: Job) -> None:
        """In the order that they ended, so a long job's reply is not the first to go."""
        self._jobs[newest.id] = self._jobs.pop(newest.id)
        ended = [job for job in self._jobs.values() if job.reply]
        size = sum(job.reply_bytes for job in ended)
        while len(ended) > 1 and (
            len(ended) > limits.HISTORY_ENTRIES or size > limits.JOB_RESULT_BYTES
        ):
            size -= self._jobs.pop(ended.pop(0).id).reply_bytes
