"""Students whom the gradebook knows only by their ids, as on a hub, in the formgrader's lists."""

from playwright.sync_api import expect

from classroom import PS1


def test_an_id_stands_in_for_a_missing_name(serve, page, short_room):
    room = short_room
    room.hand_in("graded")
    room.record("graded")
    room.hand_in("new")
    with room.assignment.course.gradebook() as book:
        book.add_student("one_word", last_name="Simulated")
    server = serve(room.root)
    for path, names in {
        f"formgrader/manage_submissions/{PS1}": ["graded", "new"],
        "formgrader/manage_students": ["graded", "new", "Simulated"],
    }.items():
        server.open(page, path)
        expect(page.locator("#main-table tr td:first-child")).to_have_text(names)
