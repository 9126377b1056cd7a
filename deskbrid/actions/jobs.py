"""Jobs: requests that were sent with async."""

from typing import Annotated, TypedDict

from deskbrid import waiting
from deskbrid.policy.rights import Caller
from deskbrid.protocol.action import action
from deskbrid.protocol.errors import timed_out
from deskbrid.protocol.parameters import Param
from deskbrid.running.jobs import Jobs, JobState

_EXAMPLE = {"job_id": "job_5f3a9c01e2"}
_CANCEL_PATIENCE = 10

JobId = Annotated[str, Param("The id that a request with async returned")]


class JobList(TypedDict):
    jobs: list[JobState]


@action("jobs.list", effect="read")
def list_jobs(jobs: Jobs, caller: Caller, /) -> JobList:
    """List the running jobs and the last 200 that ended, without their replies."""
    return {"jobs": [job.state(with_reply=False) for job in jobs.seen_with(caller.rights)]}


@action("jobs.get", effect="read", example={**_EXAMPLE, "wait_ms": 5000})
def get(
    jobs: Jobs,
    caller: Caller,
    /,
    *,
    job_id: JobId,
    wait_ms: Annotated[int, Param("Wait this long for it to end", range=(0, 86400000))] = 0,
) -> JobState:
    """Describe a job, with its reply once it has ended."""
    job = jobs.find(job_id, caller.rights)
    job.ends_by(waiting.briefly(wait_ms / 1000))
    return job.state()


@action("jobs.cancel", effect="change", example=_EXAMPLE)
def cancel(jobs: Jobs, caller: Caller, /, *, job_id: JobId) -> JobState:
    """Stop a job, and wait until it has ended. What it has done stays done."""
    job = jobs.find(job_id, caller.rights)
    job.is_cancelled = True
    if not job.ends_by(waiting.deadline(_CANCEL_PATIENCE)):
        raise timed_out(f"{job.id} is in a step that cannot be stopped, and ends after it.")
    return job.state()
