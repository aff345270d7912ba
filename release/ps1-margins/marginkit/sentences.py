"""All that a student can be told about an answer.

A finding is the id of a sentence, with its values. It is put into words only when it is shown, so
a sentence can be reworded or translated at any time. Results store the ids: never rename one.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, unique
from functools import reduce
from typing import Any

from .language import _, translated


@dataclass(frozen=True)
class Finding:
    id: str
    values: Mapping[str, "str | Finding"]

    def __str__(self) -> str:
        sentence = Say[self.id.upper()]
        if sentence is Say.JOINED:
            return "".join(map(str, self.values.values()))
        if sentence in (Say.MISTAKE, Say.TEXT):
            return translated(sentence.value.format_map(self.values))
        return _(sentence.value, **self.values)

    def says(self, sentence: "Say") -> bool:
        return self.id == sentence.name.lower()

    @classmethod
    def from_json(cls, data: Any) -> "Finding":
        values = data["values"].items()
        nested = {key: cls.from_json(value) for key, value in values if isinstance(value, dict)}
        return cls(data["id"], data["values"] | nested)


Words = str | Finding  # a string is shown as it is, so it holds code or numbers and no prose


@unique
class Say(Enum):
    """Call a sentence with its values to make a finding."""

    MISTAKE = "{text}"  # also has `exercise`, `id` and `name`
    TEXT = "{words}"  # the instructor's own words, such as the message of an assertion
    JOINED = "{0}{1}"  # any number of pieces; see `joined`
    NOT_ATTEMPTED = "Not attempted."

    # Lists, and values that are too long to show
    AND = "{first} and {second}"
    SEMICOLON = "{first}; {second}"
    LONG_ARRAY = "<array of shape {shape}>"
    LONG_COLLECTION = "<{kind} of {count}>"

    # An error in the student's code
    IN_LINE = "{error} (in your line `{line}`)"
    FULL_WIDTH = (
        "Your code has full-width or typographic characters, which Python reads only inside strings"
        " and comments. Switch your keyboard to English, and replace {changes}."
    )
    WIDE_SIGN = "`{found}` with `{plain}`"
    WIDE_SPACE = "each full-width or non-breaking space with an ordinary space"
    CELL_DID_NOT_RUN = "The last cell in which you defined {name} has a syntax error. {slip}"

    # Why the grader stopped some code
    RAN_TOO_LONG = "it ran for more than {seconds} s, so a loop is endless or very slow"
    ENDLESS_LOOP = "the loop `{line}` never ends, because it keeps coming back to the same values"
    NEEDED_TOO_MUCH = "it needed more than {mb} MB of memory"
    RETURNED_TOO_MUCH = "its result is larger than {mb} MB"
    PRINTED_TOO_MUCH = "it printed more than {mb} MB"
    WROTE_TOO_MUCH = "it wrote more than {mb} MB of files"
    CRASHED = "it crashed the Python process ({signal})"
    ENDED_PYTHON = "it ended the Python process"
    GARBLED = "it garbled its connection to the grader"

    # A function's answer
    NOT_A_FUNCTION = "{name} is not a function."
    RAISED = "{call} raised {error}."
    RETURNED = "{call} returned {got}."
    WRONG_VALUE = "{call} returned {got}, expected {expected}."
    WRONG_ITEMS = "{call} returned {got}, expected {expected} in any order."
    WRONG_FORM = "{call} returned {got}: {cause}."
    SHOULD_RAISE = "{call} returned {got}, but it should raise {error}."
    WORST_ENTRY = "At index {index} yours has {got}, not {expected}."
    LOST_GROUPS = "Marks were lost on these cases: {groups}."
    STOPPED = "{name} was stopped: {cause}."
    CHANGES_ARGUMENTS = (
        "It changes its arguments, so whoever calls it finds them altered. Work on a copy."
    )
    NOT_AN_ARRAY = (
        "It returns a list or a tuple where a NumPy array belongs. The values count, but code that"
        " calls it may need an array: return np.array(...) of them."
    )

    ON_OTHER_INPUTS = "On other inputs: {reason}"
    WRONG_ERROR = "Here it has to raise {error}, and no other kind: write `raise {error}(...)`."
    RAISE_INSTEAD = "To return an error does not raise it. Write `raise {error}(...)`."
    WHOLE_NUMBERS = (
        "Your numbers have lost their fractions. An array of integers does that to whatever is put"
        " into it, and so do `int` and `//`. Make the array with `dtype=float`."
    )
    ROUNDED = "Your numbers are the right ones, rounded. Return them with all their digits."
    ONLY_NEAR = (
        "Your numbers are near the right ones, but not near enough. Trying values on a grid, or"
        " stopping a search early, gives only an estimate. Work out the exact value."
    )

    # Why a value has the wrong form
    SHOULD_BE_NONE = "it should be None"
    IS_NONE = "None is what a function gives when it ends without `return`"
    SHOULD_BE_A_TUPLE = "it should be {count} things, as a tuple"
    ONLY_ONE_PART = (
        "that is only one of the {count} things. Return them all, with commas between them"
    )
    IN_PART = "in result {number} of {count}, {cause}"
    PART_IS_NONE = (
        "result {number} of {count} is None. If a variable starts as None, make sure that it gets"
        " a value on every input"
    )
    IN_QUOTES = "{got} is text, and a number belongs here. Leave out the quotes, or `str`"
    SHOULD_BE_A_DICT = "it should be a dict with the keys {keys}"
    SHOULD_BE = "{got} should be {form}"
    RAGGED = "its items differ in length or kind"
    NOT_NUMBERS = "{got} is not made of real numbers"
    WRONG_LENGTH = "the number of entries is {got}, and it should be {expected}"
    WRONG_SHAPE = "it has {got} where {expected} belongs"

    # Forms
    ONE_NUMBER = "one number"
    NUMBERS = "a list of numbers"
    ROWS = "a list of rows, each {row}"
    ARRAY = "an array of shape {shape}"
    TRUTH = "True or False, without quotes"
    STRING = "a string"
    QUOTED_TEXT = "text in quotes"
    SET = "a set"
    DICT = "a dict"
    LIST = "a list"
    ONE_OF = "one of {choices}"

    # A typed answer
    PART_NOT_ATTEMPTED = "{names}: not attempted."
    MALFORMED = "{name} is {got}, but it should be {form}."
    QUOTED = "{name} is the text {got}, but it should be {form}. Remove the quotes."
    NOT_QUOTED = 'Without quotes, Python takes {word} for a variable. Write `{name} = "{word}"`.'
    SET_HAS_NO_ORDER = (
        "{name} is in curly brackets, which make a set, and a set does not keep its order. The"
        " order matters here, so use square brackets."
    )
    NOT_RIGHT = "{typed} is not right."
    FOLLOWS = "{typed} follows from your {sources}, so it earns its marks."

    # The visible check
    START_EARLIER = "It calls {name}, which does not pass its own check. Start there."
    RUN_THE_CELL = "Run the cell that defines it."
    OVERWRITTEN = "Another cell has used that name for a value. Run the cell with `def` again."
    CALLS_A_STUB = "It calls a function that is still a stub. Do that exercise first."
    DELETE_THE_RAISE = "Delete the line `raise NotImplementedError()`: nothing after it runs."
    STILL_BLANK = "{name} is still blank."
    RETURN_INSTEAD = (
        "Your code reaches the line `raise NotImplementedError()`. Delete that line, and end with"
        " `return` and your result."
    )
    WRITE_AND_RUN = "Write your answer, run its cell with Shift+Enter, and then run this check."
    SAME_CODE = "This is the same code as at the last check. If you edited it, run its cell first."
    MISSPELT = "You defined `{found}`. If that is your answer, the name must be `{name}`."
    CALLS_A_LIST = "It calls {name}, which returns a list where an array belongs. Fix that first."
    CALLS_GIVEN = (
        "It calls your {name}, so the mistake may be there. The grader also tries it with ours."
    )
    TOO_SLOW = "After {seconds} s this call was still running. Does every loop end? {call}"
    TOO_SLOW_IN_ALL = "It is too slow for the grader. After {seconds} s it had only reached {call}"
    INTERRUPTED = "You interrupted this call: {call}"
    BY_CHANCE = (
        "It passed on a first run, and failed on another. Its answers depend on chance or on"
        " earlier calls, and so would your marks."
    )
    ALLOWED_PACKAGES = (
        "The grader has only {allowed} and the standard library. Write your answer with those."
    )
    OTHER_ANSWERS = (
        "On {count} of them your answer differs from ours. Several answers can be right here, and"
        " only the hidden test can tell whether yours is one."
    )
    KEPT_BACK = "The hidden test also has a case that the check cannot try, among these: {groups}."
    NO_DATA = "Checks work in the hand-out, which `marginlab generate` makes from this notebook."
    WHICH_CHECKS = (
        "Run the cell near the top that calls `this_notebook`, and then this one again. If there is"
        " none, add `from marginkit.checks import this_notebook` and call it with one of {names}."
    )
    NO_SUCH_CHECK = "Call `check` with one of these names, in quotes: {names}. You gave {name}."

    # The headline of a visible check
    NOT_YET = "not attempted yet"
    NOT_FINISHED = "not ready to be checked"
    NO_FUNCTION = "not a function"
    NOT_TRIED = "not tried, because it calls a function that does not end"
    DID_NOT_END = "stopped before it ended"
    USES_A_PACKAGE = "uses {packages}, which the grader does not have"
    PASSES_ALL = "passes all {count} cases"
    PASSES_SOME = "passes {right} of {count} cases"
    NO_FAULT_FOUND = "no mistake found in {count} cases"
    NOT_IN_FORM = "not in the right form yet"
    IN_FORM = "the form is right; the values are not checked here"
    WRITTEN = "written answer: {question}"

    # The table of a failing case, and the summary
    YOURS = "Yours"
    EXPECTED = "Expected"
    RAISES = "raises {error}"
    FORM_IS_WRONG = "The form is wrong: {cause}."
    TRY_IT = "To try this case, paste this call into a new cell"
    FUNCTIONS_TOTAL = "Functions: {right} of {count} pass."
    TYPED_TOTAL = (
        "Typed answers: {right} of {count} have the right form. Only the grader knows whether"
        " their values are right."
    )
    WRITTEN_TOTAL = "Written answers are not checked here. Make sure that you have written each."

    # Numbers of one's own
    NUMBERS_ARE_IN_THE_HANDOUT = "Your numbers appear in the hand-out that `generate` makes."
    NO_OWN_NUMBERS = "No question called {name} has numbers of your own."
    TYPE_YOUR_ID = (
        "To see your numbers, type your student id in quotes as `{name}`, and run the cell."
    )
    AN_ID = "your student id, in quotes"
    YOUR_NUMBERS = "Your numbers, for the id {id}:"
    YOUR_NUMBERS_ARE = "For the id {id}, your numbers are {variant}."
    ID_CHANGED = (
        "Your id has changed, and your numbers with it. Work out your answers for the new ones."
    )

    # A test of plain asserts
    HAS_VALUE = "{name} is {got}."
    NOT_ACCEPTED = "A hidden test does not accept that."
    UNEXPECTED_FORM = "That is not of the type or shape that the exercise asks for."
    LINE_FAILED = "This line of the test failed: `{line}`"
    TEST_FAILED = "A test does not accept your answer."
    CODE_STOPPED = "Your code was stopped: {cause}"

    # The notebook as a whole
    CELL_RAISED = "A cell raised {error}"
    CELL_STOPPED = "A cell was stopped: {cause}"
    WITH_OUR_VERSION = (
        "This relies on {names}, so it was marked with our version."
        " A mistake costs marks only once."
    )
    DOES_NOT_WORK_WITH = (
        "Your {names} has its marks, but this does not work with it. Is it very slow, or does it"
        " return another type than its docstring says, such as a list for an array?"
    )
    STILL_WRONG = "Even so it is not right on every case. Fix {names}, then run this check."
    NO_MORE_WITH_OURS = "It uses {names}, which lost marks too. With our version it earns no more."

    # Why a person has to look at a whole submission
    NOTHING_HANDED_IN = "It is empty."
    NO_NOTEBOOK = "There is no notebook, only {files}."
    IS_THE_SOURCE = "{file} has cells of the instructor's notebook, which is not handed out."
    IS_A_LINK = "{file} is a link or a device, and not a file."
    IS_TOO_LARGE = "{file} is larger than {mb} MB."
    IS_TOO_OLD = (
        "{file} cannot be read: it is in notebook format 3 or older. Open it in Jupyter and save it"
        " again."
    )
    IS_OF_ANOTHER_KIND = "{file} cannot be read as a notebook: it is a {kind}."
    IS_DAMAGED = (
        "{file} cannot be read as a notebook: it is cut short, damaged or of another kind"
        " ({error})."
    )
    HAS_TOO_MANY_CELLS = "{file} has more than {count} cells."
    IS_EMPTY = "{file} is empty."
    HAS_NO_EXERCISE = "{file} has none of this assignment's exercises."
    BELONGS_ELSEWHERE = "{file} belongs to {assignment}."
    NOTEBOOKS_DIFFER = "These worked notebooks differ: {files}. A marker has to choose one."
    MAY_BE_ELSEWHERE = "The notebook is missing. Is the work in {files}?"
    IN_ANOTHER_ATTEMPT = "The notebook is missing from this attempt, but attempt {number} has it."
    WHICH_NOTEBOOK = "{file} may be any of these notebooks: {notebooks}. A marker has to say which."
    UNTOUCHED = "The notebook is untouched. Is the work in {files}?"
    HUNG_TOO_OFTEN = "Its cells hung or crashed more than {count} times."
    RAN_TOO_LONG_IN_ALL = "Its code ran for more than {seconds} s in all."
    MACHINE_BUSY = "The machine was too busy to run this submission."
    DISK_FULL = "The disk was full while the student's code wrote a file."
    KILLED = "Something on this machine killed the student's process."
    SANDBOX_FAILED = "The sandbox failed: {error}"
    JUDGE_ENDED = "The judge's process ended while it was marking this."
    JUDGE_FAILED = "The judge failed: {error}"

    def __call__(self, **values: Words) -> Finding:
        return Finding(self.name.lower(), values)


def joined(pieces: Iterable[Words], separator: str = "") -> Words:
    """Like `separator.join(pieces)`, but a finding among the pieces stays a finding."""
    pieces = list(pieces)
    if not any(isinstance(piece, Finding) for piece in pieces):
        return separator.join(map(str, pieces))
    flat = [one for piece in pieces for one in (separator, *pieces_of(piece))][1:]
    return Say.JOINED(**{str(at): piece for at, piece in enumerate(filter(None, flat))})


def pieces_of(words: Words) -> list[Words]:
    """Return what `joined` has put together."""
    if isinstance(words, Finding) and words.says(Say.JOINED):
        return list(words.values.values())
    return [words]


def listed(items: Iterable[Words], link: Say = Say.AND) -> Words:
    """Return some items with a word or a sign between them, as in "a and b"."""
    return reduce(lambda first, second: link(first=first, second=second), list(items) or [""])


def titles(texts: Iterable[str]) -> Words:
    """Return a list of the instructor's titles, each of which is translated by itself."""
    return listed((Say.TEXT(words=text) for text in texts), Say.SEMICOLON)


class HasFindings:
    """For a class with `findings`: two views of them."""

    findings: list[Finding]

    @property
    def lines(self) -> list[str]:
        return [str(finding) for finding in self.findings]

    @property
    def mistakes(self) -> list[str]:
        """The ids of the known mistakes that were recognised."""
        return [str(finding.values["id"]) for finding in mistakes_in(self.findings)]


def mistakes_in(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.says(Say.MISTAKE)]
