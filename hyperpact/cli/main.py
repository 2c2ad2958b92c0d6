"""The `hyperpact` command."""

from hyperpact.interrupts import exiting_on_interrupt


def main() -> None:
    with exiting_on_interrupt():
        from hyperpact.cli.app import run  # Here, since Ctrl-C may come during the imports.

        run()
