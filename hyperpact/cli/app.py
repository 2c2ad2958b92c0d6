"""Finding the command that was asked for, and reporting its errors."""

import importlib
import pkgutil
import sys
import warnings

import typer

from hyperpact.cli import commands
from hyperpact.cli.output import plain
from hyperpact.compiled import on_first_compile
from hyperpact.errors import HyperpactError, InputError, InputWarning


def hyperpact() -> None:
    """Automated negotiation among many parties over many interdependent issues."""


def _app(arguments: list[str]) -> typer.Typer:
    """Only the command that was asked for is imported, so that it starts quickly."""
    app = typer.Typer(
        callback=hyperpact,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [name for name in arguments[:1] if name in names] or names:
        app.command(name)(getattr(importlib.import_module(f"{commands.__name__}.{name}"), name))
    return app


def _say_compiling() -> None:
    print("Compiling this job's kernels. That takes up to 30 s, on its first run only.", file=sys.stderr)


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"warning: {plain(message)}", file=sys.stderr)


def run() -> None:
    if sys.stderr.isatty():
        on_first_compile(_say_compiling)
    try:
        with warnings.catch_warnings(action="always", category=InputWarning):
            warnings.showwarning = _show_warning
            _app(sys.argv[1:])(prog_name="hyperpact")
    except (HyperpactError, OSError) as error:
        print(f"error: {plain(error)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
