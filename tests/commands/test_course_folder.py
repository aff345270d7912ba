"""The course's secret, and courses in folders with odd names."""

import io
import shutil

import alembic.command
import alembic.config
import pytest
import sqlalchemy as sql
from nbgrader import dbutil

from classroom import Classroom
from marginlab import cli
from marginlab.course import secret
from marginlab.errors import Refused


@pytest.fixture
def room(graded_room):
    graded_room.mark_written("a")
    return graded_room


def test_a_lost_secret_stops_every_command_until_it_is_restored(room, capsys):
    path = room.root / secret.FILE
    backup = path.rename(room.root.parent / "backup")
    for command in "generate", "grade", "export", "feedback":
        assert room.run(command) == 2
        assert f"{secret.FILE} is missing" in capsys.readouterr().err
    shutil.copy(backup, path)
    assert room.exported()["a"]["score"] == "30.0"


@pytest.mark.parametrize("gone", ["autograded", "gradebook.db"])
def test_either_trace_of_graded_work_is_enough(room, gone):
    for name in gone, secret.FILE:
        (room.root / name).rename(room.root.parent / name)
    with pytest.raises(Refused, match="backup"):
        secret.read(room.root)


def test_results_in_a_folder_of_another_name_count_too(room):
    room.configure("c.CourseDirectory.autograded_directory = 'marked'")
    (room.root / "autograded").rename(room.root / "marked")
    for name in "gradebook.db", secret.FILE:
        (room.root / name).unlink()
    with pytest.raises(Refused, match="backup"):
        room.assignment.plan  # noqa: B018


@pytest.mark.parametrize("content", [b"", b" \r\n", b"\0" * 33, b"\xff\xfea\0"])
def test_a_damaged_secret_is_refused_and_left(tmp_path, content):
    (tmp_path / secret.FILE).write_bytes(content)
    with pytest.raises(Refused, match="empty or damaged"):
        secret.read(tmp_path)
    assert (tmp_path / secret.FILE).read_bytes() == content


def test_the_way_out_replaces_a_damaged_secret_and_no_other(room, capsys, monkeypatch):
    monkeypatch.chdir(room.root)
    path = room.root / secret.FILE
    assert cli.main(["new-secret"]) == 2
    assert "left as it is" in capsys.readouterr().err
    assert room.exported()["a"]["status"] == "final"
    path.write_text("")
    assert room.run("export") == 2
    assert "`marginlab new-secret`" in capsys.readouterr().err
    assert cli.main(["new-secret"]) == 0
    assert path.stat().st_mode & 0o077 == 0
    assert room.exported()["a"]["status"] == "stale"
    assert room.run("grade") == 0
    assert room.exported()["a"]["score"] == "30.0"


def test_a_clone_without_graded_work_gets_a_secret(new_short_room):
    room = new_short_room()
    (room.root / secret.FILE).unlink()
    assert room.run("generate") == 0
    assert len(secret.read(room.root)) == 32


def test_a_course_in_a_folder_with_an_odd_name(template, tmp_path):
    room = Classroom(tmp_path / "*" / "[2027] 机器学习? 100%41 #1 {a}")
    assert cli.main(["init", str(room.root)]) == 0
    room.configure(f"c.Limits.confined = {template.assignment.course.limits.confined}")
    room.shorten()
    assert room.run("generate") == 0
    room.hand_in("ours")
    assert room.run("grade") == 1
    room.hand_in("theirs")
    for command in ("autograde", "--student=theirs"), ("generate_feedback",):
        process = room.start("nbgrader", *command, room.name)
        said = process.communicate()[0]
        assert process.returncode == 0, said
    room.mark_written("ours", "theirs")
    assert [row["score"] for row in room.exported().values()] == ["30.0", "30.0"]
    assert (room.assignment.path("feedback", "theirs") / "margins.html").exists()
    assert (room.root / "gradebook.db").exists()
    assert [*tmp_path.iterdir(), *room.root.parent.iterdir()] == [room.root.parent, room.root]


def test_a_gradebook_that_strayed_is_not_replaced_by_an_empty_one(room, tmp_path, capsys):
    room = Classroom(room.root.rename(tmp_path / "why?"))
    stray = (room.root / "gradebook.db").rename(tmp_path / "why")
    assert room.run("generate") == 2
    assert f"seems to be {stray}," in capsys.readouterr().err
    stray.rename(room.root / "gradebook.db")
    assert room.exported()["a"]["score"] == "30.0"


def test_a_new_gradebook_has_the_schema_version_that_nbgraders_own_tool_names(room):
    with dbutil._temp_alembic_ini(room.assignment.course.folders.db_url) as settings:
        config = alembic.config.Config(settings, stdout=io.StringIO())
        alembic.command.heads(config)
    with room.assignment.course.gradebook() as book:
        version = book.db.scalar(sql.text("SELECT version_num FROM alembic_version"))
    assert config.stdout.getvalue() == f"{version} (head)\n"
