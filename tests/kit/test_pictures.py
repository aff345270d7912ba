"""The notebooks' picture cells, with whatever a student may have typed above them."""

import os
import re
from functools import cache
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pytest
from IPython.core.events import EventManager, available_events
from matplotlib import get_data_path
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

from classroom import CHECKOUT, PS1
from marginkit import guard, language, lettering, own_labels, showing
from marginlab.course.notebook import read_cells
from marginlab.languages import speech

NOTEBOOKS = {
    path.parent.name[:3]: {cell.id: cell for cell in read_cells(path)}
    for path in sorted(CHECKOUT.glob("source/*/[!.]*.ipynb"))
}
PICTURES = [
    (name, id)
    for name, cells in NOTEBOOKS.items()
    for id, cell in cells.items()
    if cell.picture and "pictures." in cell.text
]
WAITS = r"This picture waits for [^\n]*\n"
BAD_BODIES = ["return None", "return np.nan", "return 'two'", "raise SystemExit", "return 1 / 0"]
ODD_BODIES = ["return []", "return 1e308", "return np.ones((3, 3))", "return (0, None, None)"]
CODE_WORDS = {"max_steps", "n_iter", "alpha_i", "alpha_j", "mathdefault"}
ODD_VALUES = [0, "2", [0, 0], [1e308, 1], [[1, 2]], {}, len, np.inf]


@cache
def solved(name):
    """The text of the notebook's code, without its checks and pictures."""
    cells = NOTEBOOKS[name].values()
    return "\n".join(
        cell.text for cell in cells if cell.is_code and (cell.is_setup or cell.solution)
    )


@pytest.fixture
def show(monkeypatch, capsys):
    """Runs a picture's cell after some more code. Returns what it printed, and its figures."""
    figures = []
    monkeypatch.setattr(showing, "get_ipython", lambda: None)
    monkeypatch.setattr(plt, "show", lambda: figures.append(plt.gcf()))
    plt.switch_backend("agg")

    def show(name, id, code="", **values):
        notebook = {"__name__": "__main__"}
        exec(f"{solved(name)}\n{code}", notebook)
        capsys.readouterr()  # the notebook prints a student's own numbers
        figures.clear()
        exec(NOTEBOOKS[name][id].text if id in NOTEBOOKS[name] else id, notebook | values)
        printed = capsys.readouterr()
        assert not printed.err and not plt.get_fignums()
        return printed.out, figures

    return show


def words(figures):
    (figure,) = figures
    cells = [cell for ax in figure.axes for table in ax.tables for cell in table.get_children()]
    texts = [*figure.findobj(plt.Text), *(cell.get_text() for cell in cells)]
    return " | ".join(text.get_text() for text in texts)


def names_in(name, id):
    """The quoted names that are the picture's own arguments."""
    return re.findall(r'"(\w+)"', NOTEBOOKS[name][id].text.partition("=")[0])


def functions_in(name, id):
    return [one for one in names_in(name, id) if f"def {one}(" in solved(name)]


@pytest.mark.parametrize(("name", "id"), PICTURES)
def test_a_picture_says_in_one_line_what_it_waits_for(show, name, id):
    for one in names_in(name, id):
        for code in f"del {one}", f"{one} = ...", f"{one} = None", f"{one} = [np.nan]":
            printed, figures = show(name, id, code)
            assert re.fullmatch(WAITS, printed) and f"`{one}`" in printed and not figures, code
    for one in functions_in(name, id)[:1]:
        for body in BAD_BODIES:
            printed, figures = show(name, id, f"def {one}(*a, **k): {body}")
            assert re.fullmatch(WAITS, printed) and f"`{one}`" in printed and not figures, body


@pytest.mark.sweep
@pytest.mark.parametrize(("name", "id"), PICTURES)
def test_odd_values_give_a_picture_or_one_line(show, name, id):
    for one in names_in(name, id):
        is_function = one in functions_in(name, id)
        runs = [(f"def {one}(*a, **k): {body}", {}) for body in ODD_BODIES if is_function]
        runs += [("", {one: value}) for value in ODD_VALUES if one.startswith(("line_", "own_"))]
        for code, values in runs:
            printed, figures = show(name, id, code, **values)
            assert figures or re.fullmatch(WAITS, printed), (code, values)


def test_an_endless_loop_is_stopped(show, monkeypatch):
    within = guard.within
    monkeypatch.setattr(guard, "within", lambda seconds, *call: within(seconds / 100, *call))
    loop = "def band_width(w):\n while True:\n  try:\n   while True: pass\n  except: pass"
    printed, _ = show("ps1", "rescaling_picture", loop)
    assert printed == "This picture waits for `band_width` to finish: it ran for 5 s.\n"


def test_a_forgotten_print_is_cut_short(show):
    code = "right = best_intercept\ndef best_intercept(*a): print('here'); return right(*a)"
    printed, figures = show("ps2", "scanned_picture", code)
    assert figures and printed == "here\n" * 5 + "… and 736 more printed lines.\n"


def test_a_function_without_quotes_stands_for_its_latest_definition(show):
    call = "old = band_width\ndef band_width(w): return 7\npictures.rescaling(old, [1, 0], 0)"
    _, figures = show("ps1", f"exec({solved('ps1')!r})\n{call}")
    assert "your band width is 7.000" in words(figures)


@pytest.mark.parametrize(("w", "b", "errors"), [([1, 1], -5, 4), ([-1, 0], 2, 1), ([0, 1], 40, 2)])
def test_an_own_line_is_in_the_frame_with_its_errors(show, w, b, errors):
    _, figures = show("ps1", "own_line_picture", own_w=w, own_b=b)
    left, right = figures[0].axes
    assert right.get_title() == f"yours: errors on {errors} of 4 points"
    assert len(right.collections[-1].get_offsets()) == errors
    scores = [np.dot(w, (s, t)) + b for s in right.get_xlim() for t in right.get_ylim()]
    assert min(scores) < 0 < max(scores)
    assert left.axis() == right.axis()


@pytest.mark.parametrize(
    ("name", "answer", "number"),
    [
        ("ps1", "widest_width", "2.828"),
        ("ps1", "alpha_outside_band", "α = 0 "),
        ("ps3", "smallest_at_100", "-2.291"),
        ("ps3", "near_alpha", "2.58"),
        ("ps3", "near_support", "11, 48"),
    ],
)
def test_no_picture_prints_the_answer_to_an_open_question(show, name, answer, number):
    for id in (id for notebook, id in PICTURES if notebook == name):
        _, figures = show(name, id, **{answer: ...})
        assert not figures or number not in words(figures), id


def test_a_result_waits_for_its_prediction_and_repeats_it(show):
    printed, figures = show("ps3", "added_picture", point_prediction=...)
    assert (printed, figures) == ("This picture waits for your answer in `point_prediction`.\n", [])
    printed, figures = show("ps3", "added_picture", point_prediction="远的 <b>")
    assert printed == "You predicted: 远的 <b>\n"
    assert "its α is 2.5820" in words(figures)
    assert len({ax.axis() for ax in figures[0].axes}) == 1


def test_the_last_picture_says_whether_the_solver_reached_the_optimum(show):
    assert "solver reached the optimum" in words(show("ps4", "widest_picture")[1])
    hasty = "right = svm_fit\ndef svm_fit(X, y, C): return right(X, y, C, max_steps=1)"
    assert "has not reached the optimum" in words(show("ps4", "widest_picture", hasty)[1])


@pytest.fixture
def chinese():
    """Speak Chinese, with a catalogue of its own, for which no font has been chosen yet."""
    with language.speaking(speech.translations(CHECKOUT, "zh", PS1)):
        yield


@pytest.fixture
def chinese_font(chinese):
    if not os.environ.get("CI") and lettering.caption("floor") == "floor":
        pytest.skip("this system has no Chinese font")


def boxes_in(figures):
    """The characters in a picture that none of their text's fonts can draw."""
    (figure,) = figures
    for text in figure.findobj(plt.Text):
        families = [FontProperties(family=[family]) for family in text.get_fontfamily()]
        fonts = [get_font(findfont(family)) for family in families]
        for character in set(text.get_text()) - {"\n"}:
            if not any(font.get_char_index(ord(character)) for font in fonts):
                yield character


@pytest.mark.sweep
def test_every_chinese_picture_has_no_english_and_no_boxes(show, chinese_font):
    for name, id in PICTURES:
        _, figures = show(name, id)
        assert set(re.findall(r"[a-z_]{3,}", words(figures))) <= CODE_WORDS, id
        assert re.search("[一-龥]", words(figures)) and not list(boxes_in(figures)), id
    assert plt.rcParams["font.family"] == ["sans-serif"]


def test_a_font_is_found_by_its_characters_alone(show, chinese_font, monkeypatch):
    monkeypatch.setattr(lettering, "PREFERRED", "No Such Font")
    lettering._font_for.cache_clear()
    _, figures = show("ps1", "rescaling_picture")
    assert "间距" in words(figures) and not list(boxes_in(figures))


def test_a_notebooks_own_chinese_labels_get_a_font(chinese_font, monkeypatch):
    shell = SimpleNamespace(kernel=None, events=EventManager(None, available_events))
    monkeypatch.setattr("IPython.get_ipython", lambda: shell)
    own_labels.prepare_for_each_cell()
    with language.speaking(language.ENGLISH), plt.rc_context():
        for cell in 'plt.title("margin ‖w‖")', 'plt.title("间隔")', 'plt.title("间距")':
            shell.events.trigger("pre_run_cell", SimpleNamespace(raw_cell=cell))
            assert len(plt.rcParams["font.family"]) == (1 if "margin" in cell else 2)
        figure = plt.Figure()
        figure.suptitle("间隔 −1")
        assert not list(boxes_in([figure]))


def test_without_a_font_labels_are_english_and_notes_are_chinese(show, chinese, monkeypatch):
    own = [font for font in fontManager.ttflist if font.fname.startswith(get_data_path())]
    monkeypatch.setattr(lettering, "_families", lambda: sorted({font.name for font in own}))
    printed, figures = show("ps3", "added_picture", point_prediction="远的")
    assert printed == "你的预测：远的\n"
    assert "its α is 2.5820" in words(figures) and not list(boxes_in(figures))
    printed, _ = show("ps3", "added_picture", point_prediction=...)
    assert printed == "在 `point_prediction` 中填好答案后，这张图才会显示。\n"
