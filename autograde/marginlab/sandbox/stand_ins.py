"""Our version of a function, called as the student calls their own."""

import inspect
import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

Function = Callable[..., Any]


def parameters_of(function: Any) -> list[str] | None:
    """Return the names of a function's parameters, or None unless each can be passed by name."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    if any(one.kind not in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY) for one in parameters):
        return None
    return [one.name for one in parameters]


class StandIn:
    """The student's version may have more parameters than ours, or other names for them."""

    def __init__(self, ours: Function, parameters: Sequence[str] | None, theirs: Any) -> None:
        self.ours, self.parameters, self.theirs = ours, parameters, theirs
        self.dropped_an_argument = False

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        if not self._our_name_for:
            return self.ours(*args, **keywords)
        try:
            call = self._their_signature.bind(*args, **keywords)
        except TypeError:  # the call does not fit their own version either
            return self.ours(*args, **keywords)
        self.dropped_an_argument |= not call.arguments.keys() <= self._our_name_for.keys()
        call.apply_defaults()
        return self.ours(**{ours: call.arguments[own] for own, ours in self._our_name_for.items()})

    @cached_property
    def _their_signature(self) -> inspect.Signature:
        return inspect.signature(self.theirs)

    @cached_property
    def _our_name_for(self) -> dict[str, str]:
        """Their parameters that stand for ours: by name, or else by position. Empty if all do."""
        ours, theirs = self.parameters, parameters_of(self.theirs)
        if ours is None or theirs is None or list(ours) == theirs:
            return {}
        pairs = zip(theirs, ours, strict=False)
        renamed = {own: our for own, our in pairs if own not in ours and our not in theirs}
        return {name: name for name in theirs if name in ours} | renamed


def own_modules(folder: str, loaded_before: set[str]) -> list[dict[str, Any]]:
    """Return the globals of the student's own modules, which lie in `folder`."""
    new = (
        vars(sys.modules[name]) for name in sys.modules.keys() - loaded_before if sys.modules[name]
    )
    return [names for names in new if str(names.get("__file__")).startswith(folder)]
