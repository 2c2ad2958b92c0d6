"""How kernels are compiled, cached and interrupted."""

from hyperpact.compiled.decorators import inline, inner, kernel
from hyperpact.compiled.signals import check_signals
from hyperpact.compiled.threads import now, on_first_compile

__all__ = ["check_signals", "inline", "inner", "kernel", "now", "on_first_compile"]
