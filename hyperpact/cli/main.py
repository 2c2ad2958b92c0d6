"""The `hyperpact` command."""

from hyperpact.cli.interrupts import ending_on_interrupt


def main() -> None:
    with ending_on_interrupt():
        from hyperpact.cli.app import run  # Here, since Ctrl-C may come during the imports.

        run()
