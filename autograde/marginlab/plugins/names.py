"""The formgrader's lists of students, which call anyone without a name "None, None".

A hub knows only ids. Storing an id as a name would put it into the name columns of every export.
"""

from nbgrader.server_extensions.formgrader import handlers
from nbgrader.server_extensions.formgrader.base import BaseHandler

SCRIPT = """<script>
{
  const row = (window.StudentUI ?? window.SubmissionUI).prototype;
  const render = row.render;
  row.render = function () {
    render.call(this);
    const { first_name, last_name, student, id } = this.model.attributes;
    const parts = [last_name, first_name].filter(Boolean);
    const isEastern = /^[\\p{sc=Han}\\p{sc=Hira}\\p{sc=Kana}\\p{sc=Hang}]+$/u.test(parts.join(""));
    const name = parts.join(isEastern ? "" : ", ") || (student ?? id);
    const cell = (this.$name ?? this.$student_name).attr("data-order", name);
    (cell.children("a").length ? cell.children("a") : cell).text(name);
  };
}
</script>"""


class WithNames(BaseHandler):
    def write(self, page: str) -> None:
        """Send the list, with a script that shows the id where there is no name."""
        super().write(page.replace("</head>", f"{SCRIPT}</head>", 1))


class Students(WithNames, handlers.ManageStudentsHandler):
    pass


class Submissions(WithNames, handlers.ManageSubmissionsHandler):
    pass


RULES = {
    "formgrader/manage_students/?": Students,
    "formgrader/manage_submissions/([^/]+)/?": Submissions,
}
