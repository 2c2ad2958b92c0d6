"""Checking data against msgspec types, with errors that give the exact place and the nearest valid name."""

import re
import reprlib
import types
import typing
from collections.abc import Iterator
from typing import Annotated, Any, TypeVar

import msgspec

from hyperpact.errors import InputError, at, nearest, unknown

Record = TypeVar("Record")

_PLAIN_WORDS = {
    "object": "a mapping",
    "array": "a list",
    "str": "text",
    "float": "a number",
    "int": "a whole number",
    "bool": "true or false",
}


def validated(data: Any, expected: type[Record]) -> Record:
    try:
        return msgspec.convert(data, expected)
    except msgspec.ValidationError as error:
        # msgspec leaves the keys of mappings out of its paths, so find the part that fails.
        for key, part, expected_part in _parts(data, expected):
            with at(key):
                validated(part, expected_part)
        raise InputError(_reworded(str(error), data)) from None


def _parts(data: Any, expected: Any) -> Iterator[tuple[str | int, Any, Any]]:
    options = _options(expected)
    for option in options:
        if isinstance(data, list) and typing.get_origin(option) is list:
            yield from ((number, part, typing.get_args(option)[0]) for number, part in enumerate(data))
        if isinstance(data, dict) and typing.get_origin(option) is dict:
            yield from ((key, part, typing.get_args(option)[1]) for key, part in data.items())
    records = [option for option in options if hasattr(option, "__struct_config__")]
    if records and isinstance(data, dict):
        yield from _fields(data, _chosen(data, records))


def _options(expected: Any) -> list[Any]:
    if typing.get_origin(expected) is Annotated:
        return _options(typing.get_args(expected)[0])
    if typing.get_origin(expected) in (types.UnionType, typing.Union):
        return [option for part in typing.get_args(expected) for option in _options(part)]
    return [expected]


def _chosen(data: dict[str, Any], records: list[Any]) -> Any:
    """The record that the tag names."""
    field = records[0].__struct_config__.tag_field
    by_tag = {record.__struct_config__.tag: record for record in records}
    if field is None:
        return records[0]
    if field not in data:
        raise InputError(f"the key {field!r} is missing; it is one of {', '.join(by_tag)}")
    if (is_odd := not isinstance(data[field], str)) or data[field] not in by_tag:
        given = reprlib.repr(data[field]) if is_odd else data[field]
        problem = unknown(field, given, by_tag if nearest(given, list(by_tag)) else ()).problem
        raise InputError(f"{problem} (supported: {', '.join(by_tag)})", (field,))
    return by_tag[data[field]]


def _fields(data: dict[str, Any], record: Any) -> Iterator[tuple[str, Any, Any]]:
    config = record.__struct_config__
    fields = {field.encode_name: field for field in msgspec.structs.fields(record)}
    for key in data:
        if key not in fields and key != config.tag_field and config.forbid_unknown_fields:
            raise InputError(unknown("key", key, fields).problem, (key,))
    for key, field in fields.items():
        if key in data:
            yield key, data[key], field.type
        elif field.required:
            raise InputError(f"the key {key!r} is missing")


def _reworded(message: str, data: Any) -> str:
    if not (mismatch := re.match(r"Expected `([^`]*)`, got", message)):
        return message[0].lower() + message[1:]
    kinds = mismatch[1].split(" | ")
    wanted = [words for kind, words in _PLAIN_WORDS.items() if kind in kinds]
    if "float" in kinds and "int" in kinds:
        wanted.remove(_PLAIN_WORDS["int"])
    return f"expected {' or '.join(wanted)}, not {'nothing' if data is None else reprlib.repr(data)}"
