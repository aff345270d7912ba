"""The judge runs in a process of its own, for `marginlab grade` and for nbgrader's commands alike.

A test cell can then crash, change folder or set a timer without harm to a Jupyter server.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import weakref
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from marginkit.sentences import Say
from marginlab.course.assignment_plan import AssignmentPlan
from marginlab.errors import Disturbed, Held, Refused
from marginlab.sandbox.environment import ENVIRONMENT
from marginlab.sandbox.process import Sandbox, Setup
from marginlab.startup import collect_less_often

from . import imported
from .explanation import Explanation
from .fingerprint import engine, fingerprint
from .result import Proof, Result


@dataclass(frozen=True)
class JudgeFolder:
    """Asks a worker for the Result of one submission."""

    folder: Path
    attempts: Path | None  # where the student's other attempts are kept


@dataclass(frozen=True)
class Prove:
    """Asks a worker for the Proof of the one notebook in its plan."""


@dataclass(frozen=True)
class Explain:
    """Asks a worker for the Explanation of one test of one submission."""

    folder: Path
    test_id: str


Request = JudgeFolder | Prove | Explain


class Worker:
    def __init__(self, plan: AssignmentPlan) -> None:
        self.plan = plan
        self._start()

    def judge(self, folder: Path, attempts: Path | None = None) -> Result:
        try:
            return self._ask(JudgeFolder(folder, attempts))
        except Disturbed as cause:
            about, why = fingerprint(self.plan, folder), cause.cause
            return Result(about, held=str(cause), why_held=why, retry=True, language="")

    def prove(self) -> Proof:
        try:
            return self._ask(Prove())
        except Held as cause:
            return Proof([str(cause)])

    def explain(self, folder: Path, test_id: str) -> Explanation:
        """Raises Disturbed if the judge itself fails."""
        return self._ask(Explain(folder, test_id))

    def _start(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from marginlab.judge.worker import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ENVIRONMENT | {"NBGRADER_VALIDATING": "0"},
            start_new_session=True,  # Ctrl-C is for the command, which ends its workers
        )
        self.close = weakref.finalize(self, _end, self.process)
        self._send(self.plan)

    def _send(self, message: AssignmentPlan | Request) -> None:
        assert self.process.stdin
        self.process.stdin.write(pickle.dumps(message))
        self.process.stdin.flush()

    def _ask(self, request: Request) -> Any:
        if not self.close.alive:
            self._start()
        assert self.process.stdout
        try:
            self._send(request)
            reply = pickle.load(self.process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            reply = Disturbed(Say.JUDGE_ENDED())
        if isinstance(reply, Exception) or getattr(reply, "retry", False):
            self.close()
        if isinstance(reply, Exception):
            raise reply
        return reply


def _end(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(10)
    process.kill()
    with suppress(OSError), process:  # closes its pipes
        pass


def serve() -> None:
    collect_less_often()
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in 0, 1:
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    threading.Thread(target=_follow, args=[os.getppid()], daemon=True).start()
    plan = pickle.load(requests)
    preload = tuple(name for notebook in plan.graded for name in notebook.setup_imports)
    sandbox = Sandbox(Setup(plan.course, plan.limits, plan.requirements, preload))
    judges = None

    def leave(*_: Any) -> None:
        sandbox.close()
        os._exit(0)

    signal.signal(signal.SIGTERM, leave)
    # These load while the sandbox's server loads its libraries.
    from marginlab.exercises.course_folder import use_course

    from .joining import Judges
    from .proof import prove

    engine()  # now, so that an upgrade during the run is not taken for the code that is loaded
    imported.watch()

    with suppress(EOFError, BrokenPipeError):
        while True:
            request = pickle.load(requests)
            try:
                if judges is None:
                    use_course(plan.course)
                    judges = Judges(plan, sandbox)
                reply: Any
                match request:
                    case JudgeFolder(folder, attempts):
                        reply = judges.judge(folder, attempts)
                    case Explain(folder, test_id):
                        reply = judges.explain(folder, test_id)
                    case Prove():
                        reply = prove(*judges.of.values())
            except Refused as error:
                reply = error
            except Exception as error:  # never the student's zero, and never the end of the batch
                reply = Disturbed(Say.JUDGE_FAILED(error=repr(error)))
            replies.write(pickle.dumps(reply))
            replies.flush()


def _follow(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
