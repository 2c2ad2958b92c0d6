"""Sending objects to actors together with the user's own code, which other machines do not have."""

import pickle
from typing import Any

from ray import cloudpickle

from hyperpact.errors import InputError
from hyperpact.user_code.shipping import ShippedModule, make_importable, users_modules


class Payload:
    """Given to an actor's constructor or method, it arrives as its content, with arrays that are writable."""

    def __init__(self, content: object) -> None:
        try:
            self.pickled = cloudpickle.dumps(content)
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(
                f"your class, or something that it uses, cannot be sent to Ray: {error}"
            ) from None
        self._modules = users_modules()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.pickled, self._modules)


def _unpickled(pickled: bytes, modules: dict[str, ShippedModule]) -> object:
    make_importable(modules)
    return pickle.loads(pickled)
