"""Validation against the JSON Schemas in a graph."""

from functools import lru_cache
from itertools import islice

import jsonschema_rs

from condor.values import Json

UNUSABLE = (ValueError, jsonschema_rs.ReferencingError)
_FAULTS_SHOWN = 5


@lru_cache(maxsize=1024)
def validator_for(schema_json: str) -> jsonschema_rs.Validator:
    """Raises one of UNUSABLE if the schema cannot be used. No reference is ever fetched, from a URL or a file."""
    return jsonschema_rs.validator_for(schema_json or "{}", offline=True, validate_formats=False, mask="The value")


def faults(schema_json: str, value: Json) -> str:
    """What is wrong with a value, in sentences that do not repeat it; empty if nothing is."""
    validator = validator_for(schema_json)
    if validator.is_valid(value):
        return ""
    return " ".join(_describe(error) for error in islice(validator.iter_errors(value), _FAULTS_SHOWN))


def _describe(error: jsonschema_rs.ValidationError) -> str:
    place = "".join(f"/{segment}" for segment in error.instance_path)
    return f"{place}: {error.message}." if place else f"{error.message}."
