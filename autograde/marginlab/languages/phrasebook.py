"""An assignment's translations, looked up by their English."""

import re
from collections.abc import Iterable
from pathlib import Path

from babel.messages import Message

from marginlab.errors import Refused

from . import catalogue


class Phrasebook:
    """Whatever has no translation is returned as it was written."""

    def __init__(self, path: Path = Path(), messages: Iterable[Message] = ()) -> None:
        self.path = path
        self.messages = {str(message.id): message for message in messages}

    @classmethod
    def read(cls, path: Path) -> "Phrasebook":
        """Raises Refused if the catalogue is damaged. An assignment need not have one."""
        return cls(path, catalogue.translated_in(catalogue.read(path)) if path.exists() else ())

    def get(self, english: str, note: str = "") -> str:
        """Return the translation of a text. `note` is what a translator should know about it."""
        return str(self.messages[english].string) if english in self.messages else english

    def filled(self, template: str, note: str = "", **values: str) -> str:
        """Return the translation with the values in its {placeholders}.

        Other curly brackets stay as they are, as formulas are full of them.
        """
        text = self.get(template, note)
        for name in values:
            if f"{{{name}}}" not in text:
                raise self.fault(template, f"the translation has to keep {{{name}}}.")
        return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), text)

    def fault(self, english: str, cause: str) -> Refused:
        """Return the error for a translation that cannot be used, with its file and line."""
        return catalogue.damaged(self.path, self.messages[english].lineno, cause)


AS_WRITTEN = Phrasebook()
