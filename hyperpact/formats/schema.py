"""The scenario file, as the types that validate it. The JSON Schema is derived from them."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, UnsetType

FORMAT = 1

Value = str | int | float | bool


class _Record(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Numbers(_Record):
    """From `min` to `max` in steps of `step`, or any number from the first to the last of `real`."""

    min: int | float | UnsetType = UNSET
    max: int | float | UnsetType = UNSET
    step: int | float | UnsetType = UNSET
    real: list[float] | UnsetType = UNSET


class Interval(_Record):
    """Both ends are included. An end that is left out is the issue's own."""

    min: Value | UnsetType = UNSET
    max: Value | UnsetType = UNSET


Box = Annotated[
    dict[str, Value | list[Value] | Interval],
    Meta(description="For each issue: one value, a list of values or an interval."),
]


class Cube(_Record, tag_field="kind", tag="cube"):
    """Pays `value` inside the box `when`, or outside the box `unless`."""

    value: float
    when: Box | UnsetType = UNSET
    unless: Box | UnsetType = UNSET


class Plane(_Record, tag_field="kind", tag="plane"):
    """Pays `value` plus each slope times its issue's value, inside the box."""

    slopes: dict[str, float]
    value: float = 0
    when: Box = {}


class Bell(_Record, tag_field="kind", tag="bell"):
    """Pays `value` at the centre of the box, falling smoothly to 0 half a step beyond its sides."""

    value: float
    when: Box


class Table(_Record, tag_field="kind", tag="table"):
    """Pays a number for each value of one `issue`, or for each combination of several `issues`."""

    values: Annotated[
        dict[str, Any] | list[Any],
        Meta(description="One level for each issue: a mapping from its values, or a list in their order."),
    ]
    issue: str | int | UnsetType = UNSET
    issues: list[str | int] | UnsetType = UNSET


Constraint = Cube | Plane | Bell | Table


class Party(_Record):
    """A party's raw value is the sum of its constraints."""

    constraints: list[Constraint] = []
    reservation: Annotated[float, Meta(description="The utility of no agreement.")] = 0
    discount: Annotated[float, Meta(gt=0, le=1, description="Payoff = utility * discount^t.")] = 1
    min_value: Annotated[float, Meta(description="The raw value that counts as utility 0.")] | None = None
    max_value: Annotated[float, Meta(description="The raw value that counts as utility 1.")] | None = None
    cap: Annotated[bool, Meta(description="Cap utility at 1.")] = False


class Scenario(_Record):
    """A Hyperpact scenario: the issues, and what each party wants of them."""

    format: Literal[1]
    issues: dict[str, list[Value] | Numbers]
    parties: dict[str, Party]
    name: str | int | float | None = None
    schema: str = msgspec.field(default="", name="$schema")


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Scenario)}
