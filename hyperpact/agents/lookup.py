"""From a user's name for a strategy to something that builds fresh ones."""

import ast
import copy
import functools
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hyperpact.agents.field import STRATEGIES as FIELD
from hyperpact.errors import InputError, unknown
from hyperpact.protocol.negotiation.strategy import Strategy
from hyperpact.user_code.importing import Origin, locate

DEFAULT = "pact"
BUILT_IN = {
    "pact": "hyperpact.agents.pact.strategy:Pact",
    "boulware": "hyperpact.agents.timed:Boulware",
    "linear": "hyperpact.agents.timed:Linear",
    "conceder": "hyperpact.agents.timed:Conceder",
    **FIELD,
}
_NEGMAS = "negmas:"

StrategyLike = str | Strategy | Callable[[], Strategy]
"""Text such as `spgp(epsilon=0.1)` or `mine.py:Mine`, a class, a function that makes one, or one to copy."""


class Registry(NamedTuple):
    """What can be looked up: strategies, or mediators."""

    noun: str
    base: type
    built_in: dict[str, str]  # From each name to "module:Class".


STRATEGY = Registry("strategy", Strategy, BUILT_IN)


@dataclass(frozen=True)
class Factory:
    """Makes a fresh strategy or mediator when called. It can be pickled for another process."""

    name: str
    origin: Origin | Callable[..., Any]
    parameters: dict[str, Any] = field(default_factory=dict)

    @property
    def is_built_in(self) -> bool:
        return isinstance(self.origin, Origin) and self.origin.is_built_in

    def load(self) -> Callable[..., Any]:
        """The class or function that makes one, imported into this process."""
        return self.origin.load() if isinstance(self.origin, Origin) else self.origin

    def __call__(self) -> Any:
        return self.load()(**copy.deepcopy(self.parameters))


def find_strategy(given: StrategyLike) -> Factory:
    return find(given, STRATEGY)


def find(given: object, registry: Registry) -> Factory:
    if isinstance(given, Factory):
        return given
    if isinstance(given, str):
        return _from_text(given.strip(), registry)
    if isinstance(given, registry.base):
        return Factory(type(given).__name__, functools.partial(copy.deepcopy, given))
    if isinstance(given, type):
        _check_class(given, given.__name__, {}, registry.base)
    elif not callable(given):
        raise InputError(
            f"a {registry.noun} is a name or a subclass of {registry.base.__name__}, not {given!r}"
        )
    return Factory(getattr(getattr(given, "func", given), "__name__", type(given).__name__), given)


def split_strategies(listed: str) -> list[str]:
    """Split at the commas that are outside brackets, as in `pact,spgp(epsilon=0.1,intervals=20)`."""
    texts, depth = [""], 0
    for character in listed:
        depth += (character == "(") - (character == ")")
        if character == "," and depth == 0:
            texts.append("")
        else:
            texts[-1] += character
    return [text.strip() for text in texts]


def summary(name: str) -> str:
    """One line on a built-in strategy."""
    return inspect.cleandoc(locate(BUILT_IN[name]).load().__doc__).split("\n\n")[0].replace("\n", " ")


def _from_text(text: str, registry: Registry) -> Factory:
    call = re.fullmatch(r"(.*?:[\w.]+|[\w-]+)\s*(\(.*\))", text, re.DOTALL)
    target, parameters = (call[1], _keywords(call[2], text)) if call else (text, {})
    if registry is STRATEGY and target.startswith(_NEGMAS):
        target = target.removeprefix(_NEGMAS)
        module, _, name = target.rpartition(":" if ":" in target else ".")
        guest = locate("hyperpact.interop.negmas.guest:NegmasGuest").load()
        return Factory(text, guest.of(locate(f"{module or 'negmas'}:{name}"), parameters))
    if ":" not in target and target not in registry.built_in:
        if target.lower().endswith(".py"):
            raise InputError(f"name the class too, as in {target}:My{registry.base.__name__}")
        raise unknown(registry.noun, target, registry.built_in)
    factory = Factory(text, origin := locate(registry.built_in.get(target, target)), parameters)
    _check_class(origin.load(), target, parameters, registry.base)
    if target in registry.built_in:
        try:
            factory()
        except InputError as error:
            raise InputError(f"{text}: {error}") from None
    return factory


def _keywords(brackets: str, text: str) -> dict[str, Any]:
    """The keywords in `(a=1, b="x")`. Values are literals, so nothing is run."""
    try:
        call = ast.parse(f"f{brackets}", mode="eval").body
        if isinstance(call, ast.Call) and not call.args and all(word.arg for word in call.keywords):
            return {str(word.arg): ast.literal_eval(word.value) for word in call.keywords}
    except (SyntaxError, ValueError, TypeError):
        pass
    raise InputError(f"{text}: write parameters as name=value, with numbers, True, False or quoted text")


def _check_class(found: object, name: str, parameters: dict[str, Any], base: type) -> None:
    if not (isinstance(found, type) and issubclass(found, base)):
        raise InputError(f"{name} is not a subclass of hyperpact.{base.__name__}")
    if inspect.isabstract(found):
        raise InputError(f"{name} must define {', '.join(sorted(vars(found)['__abstractmethods__']))}")
    signature = inspect.signature(found)
    try:
        signature.bind(**parameters)
    except TypeError as error:
        for key in parameters.keys() - signature.parameters.keys():
            raise InputError(f"{name}: {unknown('parameter', key, signature.parameters)}") from None
        raise InputError(f"{name}: {error}") from None
