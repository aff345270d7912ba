"""A Jupyter server extension, which the installation turns on.

It serves marginlab's own pages, under /marginlab/.
It also replaces those of the formgrader's handlers that no plug-in point of nbgrader's reaches.
"""

import json
from importlib import resources
from pathlib import Path
from typing import Any

from jupyter_server.utils import url_path_join
from nbgrader.api import MissingEntry
from nbgrader.converters import Autograde
from nbgrader.server_extensions.formgrader import apihandlers, handlers
from nbgrader.server_extensions.formgrader.base import BaseHandler, check_notebook_dir, check_xsrf
from nbgrader.utils import capture_log, temp_attrs
from tornado.web import HTTPError, RequestHandler, authenticated

from marginlab.errors import Refused
from marginlab.marks import attachments
from marginlab.pages import prose, templates

from . import frame, marking_page, names, overview
from .frame import send_file

MARKUP_IN_THE_ID = r'formgrader/manage_students/.*(?:[<>"\\]|%3[CcEe]|%22|%5[Cc]).*'
SUBMISSION = "formgrader/submissions/(?!components/)([^/]+)"
NAVIGATION = "(?:next|prev)(?:_incorrect)?/?$"


class Refusal(RequestHandler):
    """The exchange takes any id, and the formgrader's pages on one student put the id in raw."""

    def get(self) -> None:
        self.set_status(400)
        self.finish("This student's id has markup in it. Reach their work through Manual Grading.")


class AutogradeAnyWork(Autograde):
    def init_notebooks(self) -> None:
        """nbgrader stops here if the work has no notebook at its top. Our exporter needs none."""
        if not self.exporter_class.__module__.startswith("marginlab."):
            super().init_notebooks()


class AutogradeButton(apihandlers.AutogradeHandler):
    @authenticated
    @check_xsrf
    @check_notebook_dir
    def post(self, assignment: str, student: str) -> None:
        api = self.api
        with temp_attrs(api.coursedir, assignment_id=assignment, student_id=student):
            converter = AutogradeAnyWork(coursedir=api.coursedir, parent=api)
            converter.force = converter.create_student = True
            self.write(json.dumps(capture_log(converter)))


class MarkingPage(handlers.SubmissionHandler):
    @authenticated
    def get(self, submission: str) -> Any:
        # The formgrader keeps the rows that it has read, and `marginlab grade` may have run since.
        self.gradebook.db.expire_all()
        return super().get(submission)

    def write(self, page: str) -> None:
        """Send the formgrader's page, with our script and styles added."""
        ours = resources.files("marginlab.pages").joinpath("formgrader.html").read_text("utf-8")
        start, end, rest = page.replace("</head>", f"{ours}</head>", 1).rpartition("</body>")
        super().write(start + (self._mark_schemes() if end else "") + end + rest)

    def _mark_schemes(self) -> str:
        """Return the HTML of this notebook's mark schemes. Stock nbgrader shows its own."""
        work = self.gradebook.find_submission_notebook_by_id(self.path_args[0])
        if not work.notebook.task_cells:
            return ""
        try:
            plan = frame.course_of(self).assignment(work.assignment.assignment.name).plan
        except Refused:
            return ""
        own = [one for one in plan.notebooks if one.name == work.notebook.name]
        keys = {cell.id: one.key(cell.id) for one in own for cell in one.source if cell.task}
        schemes = {id: html for id, key in keys.items() if (html := prose.model_answer(plan, key))}
        return templates.get_template("mark_schemes.html").render(schemes=schemes)


class PartOfAGrade(apihandlers.GradeHandler):
    @authenticated
    @check_xsrf
    @check_notebook_dir
    def patch(self, id: str) -> None:
        """Change only the fields that are sent. nbgrader's PUT empties those that are not."""
        self.gradebook.db.expire_all()
        try:
            grade = self.gradebook.find_grade_by_id(id)
        except MissingEntry:
            raise HTTPError(404) from None
        sent = self.get_json_body()
        for field in sent.keys() & {"manual_score", "extra_credit"}:
            setattr(grade, field, sent[field])
        if sent.keys() & {"manual_score", "needs_manual_grade"}:
            grade.needs_manual_grade = grade.manual_score is None and grade.auto_score is None
        self.gradebook.db.commit()
        self.write(json.dumps(grade.to_dict()))


class WithOurLink(BaseHandler):
    def write(self, page: str) -> None:
        """Send one of the formgrader's lists, with a link to our pages in its side bar."""
        link = templates.get_template("formgrader_link.html").render(base_url=self.base_url)
        super().write(page.replace("</ul>", f"{link}</ul>", 1))


class ManageAssignments(WithOurLink, handlers.ManageAssignmentsHandler):
    pass


class ManualGrading(WithOurLink, handlers.GradebookAssignmentsHandler):
    pass


class Attachments(BaseHandler):
    """Sends what a marking page refers to. The formgrader would send HTML and SVG as pages."""

    @authenticated
    @check_xsrf
    @check_notebook_dir
    def get(self, submission: str, address: str) -> None:
        try:
            self.work = self.gradebook.find_submission_notebook_by_id(submission)
        except MissingEntry:
            raise HTTPError(404) from None
        folders = self._folder("submitted"), self._folder("autograded")
        send_file(self, attachments.find(address, *folders, self._folder("release", ".")))

    def _folder(self, step: str, student: str | None = None) -> Path:
        name = getattr(self.coursedir, f"{step}_directory")
        where = student or self.work.student.id, self.work.assignment.assignment.name
        return Path(self.coursedir.format_path(name, *where))


RULES = {
    MARKUP_IN_THE_ID: Refusal,
    "formgrader/api/submission/([^/]+)/([^/]+)/autograde": AutogradeButton,
    "formgrader/api/grade/([^/]+)": PartOfAGrade,
    "formgrader/manage_assignments/?": ManageAssignments,
    "formgrader/gradebook/?": ManualGrading,
    SUBMISSION + "/?": MarkingPage,
    SUBMISSION + f"/(?!{NAVIGATION})(.+)": Attachments,
}


def _load_jupyter_server_extension(server: Any) -> None:
    """Extensions load in the order of their names, and the first rule that fits wins."""
    pages = [*marking_page.HANDLERS, *overview.HANDLERS, *frame.HANDLERS]
    ours = {f"{frame.ASSIGNMENT}/{path}": handler for path, handler in pages}
    paths = RULES | names.RULES | frame.RULES | ours
    rules = [(url_path_join(server.base_url, path), handler) for path, handler in paths.items()]
    server.web_app.add_handlers(".*$", rules)
