"""A desktop as good as new for each test, which for one that starts slowly is the same again."""

import contextlib


class Lender(contextlib.ExitStack):
    """A rig that can be used again has `start_afresh`."""

    def __init__(self, make):
        super().__init__()
        self._make, self._kept = make, None

    @contextlib.contextmanager
    def lend(self):
        # One that cannot be tidied must fail one test, not all that follow.
        desktop, self._kept = self._kept, None
        if desktop and desktop.server.poll() is None:
            desktop.start_afresh()
            self._kept = desktop
        else:
            self.close()
            desktop = self._make().__enter__()
            if hasattr(desktop, "start_afresh"):
                self._kept = desktop
                # What is left on its stack from here on is the test's own.
                self.push(desktop.hand_over())
        with contextlib.closing(desktop):
            yield desktop
