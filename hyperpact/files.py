"""Writing files without losing what was there."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from hyperpact.drafts import draft_folder
from hyperpact.errors import InputError

PathLike = str | os.PathLike[str]

_PAGE_OPENING = b"<!doctype html"

# The scenario files that this process has read. Results do not know them, but can save reports.
_inputs: set[tuple[int, ...]] = set()


def remember_inputs(files: Iterable[PathLike]) -> None:
    """Keep reports from replacing these files, for as long as they are unchanged."""
    _inputs.update(filter(None, map(_version, files)))


def check_writable(file: PathLike | None) -> None:
    """Make the file's folder, and fail now if the file could not be written after the work."""
    if file is None:
        return
    path = Path(file)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=_target(path).parent).close()
        if path.exists():
            path.open("ab").close()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def check_not_source(file: PathLike, sources: Iterable[PathLike]) -> None:
    """Refuse an output that is one of the sources, under any spelling and through any link."""
    target = _target(file)
    for source in sources:
        with suppress(OSError):
            if target.samefile(source):
                raise InputError(f"writing {file} would replace the source {source}; give another name")


def check_report(file: PathLike | None) -> None:
    """Also, `--report a.yaml b.yaml`, with the option mistaken for a flag, must not cost a scenario."""
    check_writable(file)
    if file is None or not (target := _target(file)).is_file():
        return
    if _version(target) in _inputs:
        raise InputError(f"the report would replace {file}, which holds a scenario; give another name")
    if target.suffix.lower() not in (".html", ".htm"):
        with target.open("rb") as old:
            if old.read(len(_PAGE_OPENING)).lower() not in (b"", _PAGE_OPENING):
                raise InputError(f"the report would replace {target}; give it a new name that ends in .html")


@contextmanager
def replacing(file: PathLike) -> Iterator[Path]:
    """A draft to write, which takes the file's place only if the block ends without an error."""
    with replacing_all([file]) as (draft,):
        yield draft


@contextmanager
def replacing_all(files: Iterable[PathLike]) -> Iterator[list[Path]]:
    """The same for several files, none of which is replaced until all are written."""
    targets = []
    for file in files:
        check_writable(file)
        targets.append(_target(file))
    with ExitStack() as stack:
        parents = {target.parent for target in targets}
        folders = {parent: stack.enter_context(draft_folder(parent)) for parent in parents}
        drafts = [folders[target.parent] / target.name for target in targets]
        if len(set(drafts)) < len(drafts):
            raise InputError("two of the files to write are links to the same file")
        yield drafts
        for draft, target in zip(drafts, targets, strict=True):
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)


def _target(file: PathLike) -> Path:
    """Unlike `Path.resolve`, this raises nothing for a loop of links."""
    return Path(os.path.realpath(file))


def _version(file: PathLike) -> tuple[int, ...] | None:
    try:
        status = Path(file).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
