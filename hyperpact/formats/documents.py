"""YAML and JSON files as plain data, with errors that name the file and the line."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml

from hyperpact.errors import InputError
from hyperpact.formats.limits import TOO_DEEP
from hyperpact.formats.text import fault_in, read_text
from hyperpact.formats.yaml_data import line_of, parse_yaml

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_LIKELY_CAUSES = {
    r"^ *\t\s*[\w-]": "YAML is indented with spaces, not tabs",
    r"\xa0": "\\xa0 is a no-break space, not a space",
    r"^```": "remove the ``` lines",
    r"^\s*/[/*]": "only YAML has comments, and they start with #",
}


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """The file's data. An `InputError` raised inside gets the file's name, and the line of its place."""
    text = read_text(path)
    data = _json(path, text) if path.suffix.lower() == ".json" else _yaml(path, text)
    with located(path, text):
        yield data


@contextmanager
def located(path: Path, text: str | None = None) -> Iterator[None]:
    """Give an `InputError` the file's name and the line, for a file whose data has been read."""
    try:
        yield
    except InputError as error:
        raise fault_in(path, error, line_of(text or read_text(path), error.place)) from None
    except RecursionError:  # JSON, and chains of aliases, can nest deeper than YAML's own brackets may.
        raise fault_in(path, TOO_DEEP) from None


def _yaml(path: Path, text: str) -> Any:
    try:
        data = parse_yaml(text)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        began = error.context_mark.line + 1 if error.context_mark else line
        problem = f"{error.problem} ({error.context} from line {began})" if began < line else error.problem
        raise fault_in(path, f"{problem}{_quoted(text, line)}", line) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise fault_in(path, f"this is not text: {error.reason}", line) from None
    if data is None:
        raise fault_in(path, "it is empty")
    return data


def _json(path: Path, text: str) -> Any:
    try:
        data = json.loads(text, object_pairs_hook=_without_repeats)
        if _SURROGATE_ESCAPE.search(text):
            json.dumps(data, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        rest = text[error.pos :].strip()
        problem = f"{error.msg}{_quoted(text, error.lineno)}" if rest else "the file is cut short"
        raise fault_in(path, f"not valid JSON at column {error.colno}: {problem}", error.lineno) from None
    except RecursionError:
        raise fault_in(path, TOO_DEEP) from None
    except InputError as error:
        raise fault_in(path, error, _line_of_repeat(text, error.problem)) from None
    except UnicodeEncodeError:
        raise fault_in(path, "a \\u escape gives only half of a character") from None
    except ValueError:
        raise fault_in(path, "a number has too many digits") from None
    return data


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {key!r} is repeated")
    return mapping


def _line_of_repeat(text: str, problem: str) -> int | None:
    """The JSON parser does not tell its hooks where it is, but the YAML parser reads JSON too."""
    with suppress(yaml.reader.ReaderError):
        try:
            parse_yaml(text)
        except yaml.MarkedYAMLError as error:
            if error.problem == problem and error.problem_mark:
                return error.problem_mark.line + 1
    return None


def _quoted(text: str, line: int) -> str:
    """The line, with what cannot be seen in an editor made plain."""
    written = "".join(text.split("\n", line)[line - 1 : line]).rstrip("\r")
    causes = "".join(f"; {cause}" for sign, cause in _LIKELY_CAUSES.items() if re.search(sign, written[:200]))
    return f", in {written!r}{causes}" if 0 < len(written) <= 200 else causes
