import json

from hyperpact.formats.schema import json_schema


def schema() -> None:
    """Print the JSON Schema of the scenario file, for editors.

    Example: hyperpact schema > scenario.schema.json
    """
    print(json.dumps(json_schema(), indent=2))
