"""The SQLite file that holds a tournament: its plan, and one row for each finished negotiation."""

import itertools
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from hyperpact.errors import HyperpactError, InputError
from hyperpact.phrases import abridged

FILE_NAME = "tournament.sqlite"
FORMAT = 1
PROTOCOL = "the code of the protocol and utilities"
_APPLICATION_ID = int.from_bytes(b"HPCT")
_WAIT_SECONDS = 600  # A reader and the writer wait for each other.
_POLL_SECONDS = 0.1  # SQLite hears no Ctrl-C while it waits, so it waits in short steps.
_MOST_NAMES = 6

_SCHEMA = (
    "CREATE TABLE plan (terms TEXT NOT NULL)",
    """CREATE TABLE sessions (
        session INTEGER PRIMARY KEY, scenario TEXT, seed INTEGER, tested INTEGER,
        parties TEXT, strategies TEXT, ending TEXT, rounds INTEGER, time REAL, seconds REAL,
        contract TEXT, utilities TEXT, payoffs TEXT, nash_product REAL, front_distance REAL,
        nash_distance REAL, culprit INTEGER, error TEXT
    )""",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)


class TournamentConfig(msgspec.Struct, frozen=True):
    """All that decides a tournament's results."""

    scenarios: dict[str, str]  # Each name, with a digest of its content.
    strategies: dict[str, str]  # Each name, with a digest of its parameters.
    seats: int
    sessions: int
    rounds: int | None
    seconds: float | None
    turn_seconds: float
    seed: int
    draws: str  # A digest.
    version: str  # Of Hyperpact.
    code: dict[str, dict[str, str]] = {}  # Digests of files, by what depends on them. Older stores lack it.
    warnings: list[str] = []  # About the scenarios, for the report.


class Row(msgspec.Struct, array_like=True, frozen=True):
    """A finished negotiation. Lists are by seat."""

    session: int
    scenario: str
    seed: int
    tested: int
    parties: list[str]
    strategies: list[str]
    ending: str
    rounds: int
    time: float
    seconds: float
    contract: dict[str, str | int | float] | None
    utilities: list[float]  # The reservation values, if there is no agreement.
    payoffs: list[float]
    nash_product: float
    front_distance: float
    nash_distance: float | None
    culprit: int | None
    error: str | None


_JSON_COLUMNS = [
    Row.__struct_fields__.index(name)
    for name in ("parties", "strategies", "contract", "utilities", "payoffs")
]


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    @property
    def config(self) -> TournamentConfig:
        (stored,) = self._connection.execute("SELECT (SELECT terms FROM plan)").fetchone()
        return msgspec.json.decode(stored or "", type=TournamentConfig)

    def add(self, rows: Iterable[Row]) -> None:
        """Write all of the rows to the disk, or none."""
        places = ", ".join("?" * len(Row.__struct_fields__))
        with self._connection:
            _execute_when_free(self._connection, "BEGIN EXCLUSIVE")
            self._connection.executemany(f"INSERT INTO sessions VALUES ({places})", map(_cells, rows))

    def numbers(self) -> Iterator[int]:
        return (number for (number,) in self._connection.execute("SELECT session FROM sessions"))

    def count(self) -> int:
        return self._connection.execute("SELECT count(*) FROM sessions").fetchone()[0]

    def rows(self, *, only_failed: bool = False) -> Iterator[Row]:
        """In the plan's order."""
        query = "SELECT * FROM sessions WHERE error IS NOT NULL OR NOT ? ORDER BY session"
        for cells in map(list, self._connection.execute(query, [only_failed])):
            for column in _JSON_COLUMNS:
                cells[column] = msgspec.json.decode(cells[column])
            yield Row(*cells)


@contextmanager
def reading(folder: Path) -> Iterator[Store]:
    if not (folder / FILE_NAME).is_file():
        raise InputError(f"{folder} holds no tournament: there is no {FILE_NAME} in it")
    with _connected(folder / FILE_NAME) as connection:
        connection.execute("BEGIN")  # All reads see the same rows, even while the tournament runs.
        _execute_when_free(connection, "PRAGMA schema_version")  # The first read takes the lock.
        if _is_blank(connection, folder / FILE_NAME):
            raise InputError(f"{folder} holds no tournament: its {FILE_NAME} is empty")
        yield Store(connection)


@contextmanager
def writing(folder: Path, config: TournamentConfig) -> Iterator[Store]:
    """The folder's store, for this process alone. It must have this config, and is made if need be."""
    with _locked(folder), _connected(folder / FILE_NAME) as connection:
        store = Store(connection)
        with connection:
            _execute_when_free(connection, "BEGIN EXCLUSIVE")
            for statement in _SCHEMA if _is_blank(connection, folder / FILE_NAME) else ():
                connection.execute(statement)
            if not store.count():  # A run that never began has no claim on the folder.
                connection.execute("DELETE FROM plan")
                connection.execute("INSERT INTO plan VALUES (?)", [msgspec.json.encode(config).decode()])
        if differences := _differences(store.config, config):
            raise InputError(
                f"{folder} holds another tournament: {'; '.join(differences)}. Use a new folder. "
                "The results in this one are kept, and `hyperpact report` shows them."
            )
        yield store


@contextmanager
def _connected(file: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(file, timeout=_POLL_SECONDS)) as connection:
            yield connection
    except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY")):
            advice = "What is stored is safe, and the same command goes on from there."
            raise HyperpactError(f"{file}: {error}. {advice}") from None
        raise InputError(f"{file} cannot be used as a tournament: {error}") from None


def _execute_when_free(connection: sqlite3.Connection, statement: str) -> None:
    """Run a statement that takes a lock, waiting for others to release it."""
    for attempt in itertools.count(1):
        try:
            connection.execute(statement)
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or attempt * _POLL_SECONDS >= _WAIT_SECONDS:
                raise


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """SQLite's lock on a second file, which the system frees however the process ends."""
    with _connected(folder / ".lock") as lock:
        try:
            lock.executescript("PRAGMA busy_timeout = 500; PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise InputError(f"another tournament is running in {folder}") from None
        yield


def _is_blank(connection: sqlite3.Connection, file: Path) -> bool:
    """Refuses a file that is neither blank nor a tournament that this version can read."""
    application, version, changes = connection.execute(
        "SELECT * FROM pragma_application_id, pragma_user_version, pragma_schema_version"
    ).fetchone()
    if not (application or version or changes):
        return True
    if application != _APPLICATION_ID:
        raise InputError(f"{file} is a database of some other program")
    if version != FORMAT:
        raise InputError(f"{file} has format {version}, and this Hyperpact reads format {FORMAT}; upgrade it")
    return False


def _differences(stored: TournamentConfig, given: TournamentConfig) -> list[str]:
    if not stored.code:
        return ["it was played by an earlier Hyperpact, whose strategies and utility scales may differ"]
    found = _changed(PROTOCOL, stored, given)
    for field, kind in (("scenarios", "scenario"), ("strategies", "strategy")):
        old, new = getattr(stored, field), getattr(given, field)
        if list(old) != list(new):
            found.append(f"its {field} are {', '.join(old)}")
        for name in filter(new.__contains__, old):
            owner = f"the {kind} {name}"
            found += [f"{owner} has changed"] if old[name] != new[name] else _changed(owner, stored, given)
    for field in ("seats", "sessions", "rounds", "seconds", "turn_seconds", "seed", "version"):
        if (old := getattr(stored, field)) != (new := getattr(given, field)):
            found.append(f"it has {field} {old}, not {new}")
    if not found and stored.draws != given.draws:
        found.append("its draws were made by a version of NumPy that deals differently")
    return found


def _changed(owner: str, stored: TournamentConfig, given: TournamentConfig) -> list[str]:
    """Which files of a strategy, a scenario or the protocol have changed, as a phrase for the user.

    A file that is new does not count: it is an output, or else the file that imports it has changed.
    """
    now = given.code.get(PROTOCOL, {}) | given.code.get(owner, {})
    names = sorted(name for name, digest in stored.code.get(owner, {}).items() if now.get(name) != digest)
    return [f"{owner} has changed ({abridged(names, _MOST_NAMES)})"] if names else []


def _cells(row: Row) -> list[object]:
    cells = list(msgspec.structs.astuple(row))
    for column in _JSON_COLUMNS:
        cells[column] = msgspec.json.encode(cells[column]).decode()
    return cells
