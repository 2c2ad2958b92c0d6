"""Automated negotiation among many parties over many interdependent issues."""

import lazy_loader

# The public names are in __init__.pyi. Each is imported on first use, so that a job loads only what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
