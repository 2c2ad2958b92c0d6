"""YAML as JSON-like data: the YAML 1.2 core schema over libyaml's events.

Keys stay text, and repeated keys, tags, deep nesting and runaway aliases are errors.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from hyperpact.formats.limits import MAX_ALIASED_ITEMS, MAX_DEPTH, TOO_DEEP

_WORDS = {
    spelling: value
    for word, value in {"true": True, "false": False, "null": None, "~": None, "": None}.items()
    for spelling in (word, word.title(), word.upper())
}
_NUMBER = re.compile(
    r"(?P<whole>[-+]?[0-9]{1,200})|(?P<based>0o[0-7]{1,200}|0x[0-9a-fA-F]{1,200})"
    r"|(?P<real>[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<special>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))"
)
_TEXT_TAGS = ("!", "tag:yaml.org,2002:str")
_HARMLESS_TAGS = {
    None,
    *_TEXT_TAGS,
    *(f"tag:yaml.org,2002:{t}" for t in ("int", "float", "bool", "seq", "map")),
}


def scalar(text: str) -> Any:
    """What text without quotes means."""
    if (number := _NUMBER.fullmatch(text)) is None:
        return _WORDS.get(text, text)
    if number.lastgroup in ("whole", "based"):
        return int(text, 10 if number.lastgroup == "whole" else 0)
    return float(text if number.lastgroup == "real" else text.replace(".", ""))


def parse_yaml(text: str) -> Any:
    """The one document in `text`, or a `yaml.YAMLError`."""
    events = _events(text)
    builder, document = _Builder(events), None
    for event in events:
        if isinstance(event, yaml.NodeEvent):
            if document is not None:
                raise _fault(event, "a second document begins here; a file holds only one")
            document = builder.build(event, 0)
    return document


def line_of(text: str, place: Sequence[str | int]) -> int | None:
    """The line of the item at `place`, or of the nearest one that holds it."""
    line, events = None, _events(text)
    try:
        node = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
        for wanted in place:
            for key, start, child in _children(node, events):
                if key == wanted:
                    line, node = start.start_mark.line + 1, child
                    break
                _skip(child, events)
            else:
                break
    except yaml.YAMLError:  # Some JSON is not YAML.
        return None
    return line


def _events(text: str) -> Iterator[Any]:
    return iter(yaml.CBaseLoader(text).get_event, None)


def _fault(event: Any, problem: str) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)


def _children(node: Any, events: Iterator[Any]) -> Iterator[tuple[str | int, Any, Any]]:
    """The key, the first event and the value's first event of each item. The caller consumes the value."""
    if isinstance(node, yaml.CollectionStartEvent):
        for number, event in enumerate(events):
            if isinstance(event, yaml.CollectionEndEvent):
                return
            if isinstance(node, yaml.SequenceStartEvent):
                yield number, event, event
            elif isinstance(event, yaml.ScalarEvent):
                yield event.value, event, next(events)
            else:
                raise _fault(event, "a key must be plain text or a number")


def _skip(node: Any, events: Iterator[Any]) -> None:
    depth = int(isinstance(node, yaml.CollectionStartEvent))
    while depth:
        event = next(events)
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)


class _Builder:
    def __init__(self, events: Iterator[Any]) -> None:
        self._events = events
        self._anchored: dict[str, tuple[Any, int]] = {}  # Each with the number of items in it.
        self._scalars: dict[str, Any] = {}
        self._written = self._aliased = 0

    def build(self, event: Any, depth: int) -> Any:
        kind = type(event)
        if kind is yaml.AliasEvent:
            return self._alias(event)
        if event.tag not in _HARMLESS_TAGS:
            raise _fault(
                event, f"the tag {event.tag!r} is not allowed; put text that starts with ! in quotes"
            )
        before = self._written + self._aliased
        self._written += 1
        if kind is yaml.ScalarEvent:
            value = event.value
            if not event.style and event.tag not in _TEXT_TAGS:
                if value not in self._scalars:
                    self._scalars[value] = scalar(value)
                value = self._scalars[value]
        elif depth >= MAX_DEPTH:
            raise _fault(event, TOO_DEEP)
        elif kind is yaml.MappingStartEvent:
            value = self._mapping(event, depth + 1)
        else:
            value = [self.build(item, depth + 1) for _, _, item in _children(event, self._events)]
        if event.anchor:
            self._anchored[event.anchor] = value, self._written + self._aliased - before
        return value

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchored:
            raise _fault(event, f"the alias *{event.anchor} has no finished anchor before it")
        value, items = self._anchored[event.anchor]
        self._aliased += items
        if self._aliased > MAX_ALIASED_ITEMS:
            raise _fault(event, f"the aliases expand to more than the limit of {MAX_ALIASED_ITEMS:,} items")
        return value

    def _mapping(self, event: Any, depth: int) -> dict[Any, Any]:
        mapping, merge = {}, None
        for key, start, value in _children(event, self._events):
            if key in mapping:
                raise _fault(start, f"the key {key!r} is repeated")
            mapping[key] = self.build(value, depth)
            if key == "<<" and not start.style:
                merge = start
        if merge is None:
            return mapping
        merged, sources = {}, mapping.pop("<<")
        for source in reversed(sources) if isinstance(sources, list) else [sources]:
            if not isinstance(source, dict):
                raise _fault(merge, "<< merges only mappings")
            merged.update(source)
        return merged | mapping
