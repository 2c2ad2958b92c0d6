"""Genius's dialect of XML, mended into the real thing and read by expat."""

import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from xml.parsers import expat

from hyperpact.errors import InputError, finite
from hyperpact.formats.limits import MAX_DEPTH, TOO_DEEP
from hyperpact.formats.text import fault_in, read_text

REMARK = re.compile(r"<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)", re.DOTALL)  # A comment or a declaration.
# Genius allows the declaration anywhere, anything in comments and quotes, and no space between attributes.
_VALUE = r"""=\s*+(?:"[^"]*+"|'[^']*+')"""
_LOOSE_PART = re.compile(f"({REMARK.pattern})|{_VALUE}", re.DOTALL)
_LOOSE_PART_AFTER_NAME = re.compile(rf"({REMARK.pattern})|(?<!\s)\s*+{_VALUE}", re.DOTALL)
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});)")
_NUMBER = re.compile(r"\s*+([-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?)[dDfF]?\s*+")


@dataclass(slots=True)
class Element:
    tag: str
    attributes: dict[str, str]
    children: list["Element"]
    path: Path
    line: int

    def all(self, tag: str) -> list["Element"]:
        return [child for child in self.children if child.tag == tag]

    def first(self, tag: str) -> "Element":
        if not (found := self.all(tag)):
            raise self.fault(f"<{self.tag}> has no <{tag}>")
        return found[0]

    def under_objectives(self, tag: str) -> Iterator["Element"]:
        """Such children, also those inside objectives at any depth."""
        for child in self.children:
            if child.tag == tag:
                yield child
            elif child.tag == "objective":
                yield from child.under_objectives(tag)

    def text(self, name: str) -> str:
        if name not in self.attributes:
            raise self.fault(f"<{self.tag}> has no {name}")
        return self.attributes[name]

    def number(self, name: str, default: float | None = None) -> float:
        if default is not None and name not in self.attributes:
            return default
        text = self.text(name)
        try:
            return finite(float(number[1]) if (number := _NUMBER.fullmatch(text)) else text, name)
        except InputError as error:
            raise self.fault(f"<{self.tag}>: {error}") from None

    def whole(self, name: str) -> int:
        if not (number := self.number(name)).is_integer():
            raise self.fault(f"<{self.tag}>: {name} must be a whole number, not {number}")
        return int(number)

    def fault(self, problem: object) -> InputError:
        return fault_in(self.path, problem, self.line)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Give an `InputError` raised inside this element's file and line."""
        try:
            yield
        except InputError as error:
            raise self.fault(error) from None

    def note(self, remark: str) -> str:
        return f"{self.path.name}, line {self.line}: {remark}"


def _mended(text: str, numbered: bool) -> str:
    """Well-formed XML on the same lines, in which no declared entity can be named.

    If `numbered`, each attribute's name gets a suffix of its own, as in `type.1`, so that none repeats.
    """
    numbers = itertools.count()

    def mend(part: re.Match[str]) -> str:
        if part[1]:
            return "\n" * part[0].count("\n")
        return (f".{next(numbers)}" if numbered else "") + part[0].replace("<", "&lt;") + " "

    return (_LOOSE_PART_AFTER_NAME if numbered else _LOOSE_PART).sub(mend, _BARE_AMPERSAND.sub("&amp;", text))


def read_markup(path: Path, notes: list[str], numbered: bool = False) -> Element:
    parser, opened = expat.ParserCreate(), [Element("", {}, [], path, 0)]

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = Element(tag, {} if numbered else attributes, [], path, parser.CurrentLineNumber)
        for key, value in attributes.items() if numbered else ():
            name = key.rpartition(".")[0]
            if element.attributes.get(name, value) != value:
                notes.append(element.note(f"<{tag}> repeats {name}; as in Genius, the last one counts"))
            element.attributes[name] = value
        if len(opened) > MAX_DEPTH:
            raise element.fault(TOO_DEEP)
        opened[-1].children.append(element)
        opened.append(element)

    def refuse_declarations(*_: object) -> None:
        problem = "entity and attribute declarations in a DOCTYPE are not allowed"
        raise fault_in(path, problem, parser.CurrentLineNumber)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: opened.pop()
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse_declarations
    text = _mended(read_text(path), numbered)
    try:
        parser.Parse(text, False)
    except expat.ExpatError as error:
        # Genius lets an attribute repeat. Numbering them all would slow every other file down.
        if not numbered and expat.ErrorString(error.code) == expat.errors.XML_ERROR_DUPLICATE_ATTRIBUTE:
            return read_markup(path, notes, numbered=True)
        inside = f" inside the <{opened[-1].tag}> of line {opened[-1].line}" if len(opened) > 1 else ""
        raise fault_in(path, f"bad XML{inside}: {expat.ErrorString(error.code)}", error.lineno) from None
    try:
        parser.Parse("", True)
    except expat.ExpatError as error:
        unclosed = f": the <{opened[-1].tag}> of line {opened[-1].line} never ends" if len(opened) > 1 else ""
        raise fault_in(path, f"the file is cut short{unclosed}", error.lineno) from None
    return opened[0].children[0]
