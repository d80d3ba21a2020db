"""Validation against the JSON Schemas in a graph."""

import json
from functools import lru_cache
from itertools import islice

import jsonschema_rs

from condor.values import Json

UNUSABLE = (ValueError, RecursionError, jsonschema_rs.ReferencingError)
_FAULTS_SHOWN = 5
_ANNOTATIONS = frozenset(
    {"title", "description", "$comment", "examples", "deprecated", "readOnly", "writeOnly", "format"}
    | {"contentEncoding", "contentMediaType", "contentSchema"}
)
_SCHEMAS_BY_NAME = {"properties", "patternProperties", "dependencies", "dependentSchemas", "$defs", "definitions"}
_SUBSCHEMAS = {"items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "propertyNames"} | {
    "additionalProperties",
    "unevaluatedProperties",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
}


@lru_cache(maxsize=1024)
def validator_for(schema_json: str) -> jsonschema_rs.Validator:
    """Raises one of UNUSABLE if the schema cannot be used. No reference is ever fetched, from a URL or a file."""
    schema = _without_annotations(json.loads(schema_json or "{}"))
    return jsonschema_rs.validator_for(json.dumps(schema), offline=True, validate_formats=False, mask="The value")


def _without_annotations(schema: Json) -> Json:
    """They assert nothing, yet the validator refuses a schema over one of the wrong type, as in `"examples": "x"`."""
    if isinstance(schema, list):
        return [_without_annotations(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {key: value for key, value in schema.items() if key not in _ANNOTATIONS}
    for key, value in kept.items():
        if key in _SCHEMAS_BY_NAME and isinstance(value, dict):
            kept[key] = {name: _without_annotations(member) for name, member in value.items()}
        elif key in _SUBSCHEMAS:
            kept[key] = _without_annotations(value)
    return kept


def faults(schema_json: str, value: Json) -> str:
    """What is wrong with a value, in sentences that do not repeat it; empty if nothing is."""
    validator = validator_for(schema_json)
    if validator.is_valid(value):
        return ""
    return " ".join(_describe(error) for error in islice(validator.iter_errors(value), _FAULTS_SHOWN))


def _describe(error: jsonschema_rs.ValidationError) -> str:
    place = "".join(f"/{segment}" for segment in error.instance_path)
    return f"{place}: {error.message}." if place else f"{error.message}."
