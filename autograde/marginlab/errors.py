"""The ways in which work stops short."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the kit loads NumPy, which `marginlab --help` should not wait for
    from marginkit.sentences import Words


class Refused(Exception):
    """A command cannot run. The text names the cause, and nothing has been changed."""


class CannotConfine(Refused):
    def __str__(self) -> str:
        return (
            f"This system cannot confine students' code: {self.args[0]}.\n"
            "Grade on a Linux that has Landlock and libseccomp, such as Ubuntu 22.04, Debian 12,"
            " RHEL 9.6 or a later one. Or let their code run with all of your rights:"
            " pass --unconfined, or set c.Limits.confined = False."
        )


class Held(Exception):
    """A submission cannot be marked without a person. The student is told the cause."""

    def __init__(self, cause: "Words") -> None:
        super().__init__(cause)
        self.cause = cause


class Disturbed(Held):
    """The cause lies with the machine and not with the submission, so the next run tries again."""
