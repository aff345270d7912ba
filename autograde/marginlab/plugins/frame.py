"""What marginlab's own pages share. They lie under /marginlab/<assignment>/.

A page is a subclass of `Page`, listed with its path in its module's `HANDLERS`:

    class Overview(Page):
        async def get(self, name: str) -> None:  # a path's own groups follow the name
            await self.show("overview.html", lambda: {"rows": rows(self.assignment, self.book)})

        async def post(self, name: str) -> None:
            await self.reply(lambda: {"saved": save(self.assignment, self.book, self.body)})

Jupyter's login and XSRF check come before every method. A `Refused` reaches the marker as a page,
or as the JSON {"message": ...}. Templates extend pages/frame.html. Scripts and styles are files in
pages/static/, as the pages run no inline script; frame.js has `post` and `markerName`.
"""

import asyncio
import json
from collections.abc import Callable
from functools import cached_property
from importlib import resources
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.utils import url_path_join
from sqlalchemy.exc import DatabaseError
from tornado.web import Finish, HTTPError, RequestHandler

from marginlab.course.folders import Assignment, Course
from marginlab.course.literal_paths import CONFIG
from marginlab.errors import Refused
from marginlab.marks import attachments
from marginlab.marks.gradebook import Book
from marginlab.pages import templates

ASSIGNMENT = "marginlab/([^/]+)"
STATIC = {".css": "text/css", ".js": "text/javascript"}
POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data:;"
    " style-src 'self' 'unsafe-inline'; frame-src 'self'; form-action 'self'; base-uri 'none';"
    " frame-ancestors 'self'"
)


def course_of(handler: RequestHandler) -> Course:
    """Return the course that the formgrader shows, or else the one in the server's top folder."""
    formgrader = handler.settings.get("nbgrader_formgrader")
    roots = [Path(formgrader.coursedir.root)] if formgrader else []
    roots.append(Path(handler.settings["server_root_dir"]).expanduser())
    return Course.open(next((root for root in roots if (root / CONFIG).exists()), roots[-1]))


class Page(JupyterHandler):
    """A handler for someone who has logged in. It reads the course afresh for each request."""

    @property
    def content_security_policy(self) -> str:
        return POLICY

    async def prepare(self, **options: Any) -> None:
        await super().prepare(**options)
        if not self.current_user:
            if self.request.method != "GET":
                raise HTTPError(403)
            self.redirect(f"{self.get_login_url()}?next={quote(self.request.uri or '')}")
            raise Finish
        # Whoever may run code on this server can read and change the course anyway.
        allowed = self.authorizer.is_authorized(self, self.current_user, "execute", "kernels")
        if not (allowed if isinstance(allowed, bool) else await allowed):
            raise HTTPError(403)
        self.set_header("Cache-Control", "no-store")
        self.set_header("Referrer-Policy", "same-origin")

    @cached_property
    def course(self) -> Course:
        return course_of(self)

    @cached_property
    def assignment(self) -> Assignment:
        return self.course.assignment(self.path_args[0])

    @cached_property
    def book(self) -> Book:
        return Book(self.assignment)

    @cached_property
    def body(self) -> Any:
        """The JSON that was posted."""
        try:
            return json.loads(self.request.body)
        except ValueError:
            raise HTTPError(400) from None

    @property
    def top(self) -> str:
        return url_path_join(self.base_url, "marginlab")

    @property
    def home(self) -> str:
        """The address of the assignment's pages, without a slash at its end."""
        return f"{self.top}/{quote(self.path_args[0], safe='')}"

    def files_of(self, student: str) -> str:
        """Return the address below which a student's `attachments` lie, with a slash at its end."""
        return f"{self.home}/files/{quote(student, safe='')}/"

    async def show(self, template: str, facts: Callable[[], dict[str, Any]]) -> None:
        """Send a page. `facts` gives the template's values, and runs in a thread."""
        frame = {"top": self.top, "xsrf": self.xsrf_token.decode(), "base_url": self.base_url}
        if self.path_args:
            frame |= {"title": self.path_args[0], "home": self.home}

        def render(template: str, facts: dict[str, Any]) -> str:
            return templates.get_template(template).render(frame | facts)

        try:
            page = await _in_a_thread(lambda: render(template, facts()))
        except Refused as refusal:
            self.set_status(409)
            page = render("refusal.html", {"message": str(refusal)})
        self.finish(page.encode(errors="replace"))

    async def reply(self, work: Callable[[], Any]) -> None:
        """Send what `work` returns, as JSON. It runs in a thread."""
        try:
            content = await _in_a_thread(work)
        except Refused as refusal:
            self.set_status(409)
            content = {"message": str(refusal)}
        self.set_header("Content-Type", "application/json")
        self.finish(json.dumps(content))


async def _in_a_thread(work: Callable[[], Any]) -> Any:
    """Return what `work` does, while the server goes on answering the other markers."""
    try:
        return await asyncio.to_thread(work)
    except DatabaseError as error:
        raise Refused(f"The gradebook cannot be used: {error.orig}") from None
    except OSError as error:
        raise Refused(str(error)) from None


def send_file(handler: RequestHandler, found: tuple[str, bytes] | None) -> None:
    """Send what `attachments.find` has found."""
    if found is None:
        raise HTTPError(404)
    headers, body = attachments.response(*found, "download" in handler.request.arguments)
    for header, value in headers.items():
        handler.set_header(header, value)
    handler.finish(body)


class StudentsFile(Page):
    async def get(self, name: str, student: str, address: str) -> None:
        def find() -> tuple[str, bytes] | None:
            if Path(student).name != student or student.startswith("."):
                return None
            path = self.assignment.path
            folders = path("submitted", student), path("autograded", student), path("release")
            return attachments.find(address, *folders)

        self.clear_header("Content-Security-Policy")  # it would stop the browser's PDF viewer
        try:
            send_file(self, await _in_a_thread(find))
        except Refused:
            raise HTTPError(404) from None


class Assignments(Page):
    async def get(self) -> None:
        await self.show("assignments.html", lambda: {"names": self.course.assignments()})


class Static(Page):
    def get(self, name: str) -> None:
        file = resources.files("marginlab.pages").joinpath("static", name)
        if not file.is_file():
            raise HTTPError(404)
        self.set_header("Content-Type", f"{STATIC[Path(name).suffix]}; charset=utf-8")
        self.set_header("Cache-Control", "no-cache")
        self.finish(file.read_bytes())


RULES = {"marginlab/?": Assignments, r"marginlab/\.static/([\w-]+\.(?:css|js))": Static}
HANDLERS: list[tuple[str, type[Page]]] = [("files/([^/]+)/(.+)", StudentsFile)]
