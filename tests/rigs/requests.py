"""Requests as plain objects, for batches and bare connections."""


def step(action, /, **params):
    return {"type": action, **params}


def typing(text, **params):
    return step("input.keyboard", action="type", text=text, **params)


def waiting_for(condition, timeout_ms=None, **params):
    return step("wait.for", condition=condition, params=params, timeout_ms=timeout_ms)
