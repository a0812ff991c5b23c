"""The JSON Schema of a YAML or JSON recipe, made from the forms that read one."""

import json
from collections.abc import Iterable

from cutspec.dsl.data.forms import Schema, closed
from cutspec.dsl.data.statements import HEADS, KEYS, SCOPE_KEYS, TOP_KEYS, meaning_of
from cutspec.dsl.expand import POOL_DIRECTIVES

BLOCK_KEYS: dict[str, Iterable[str]] = {
    "block": KEYS,
    "template": [key for key in KEYS if key not in ("import", "params", "templates")],
    "pool": [*POOL_DIRECTIVES, "use", "if"],
    "section": [*SCOPE_KEYS, "segments"],
    "segment": SCOPE_KEYS,
}


def _references(keys: Iterable[str]) -> Schema:
    return {key: {"$ref": f"#/definitions/{key}"} for key in keys}


def _said_once(part: object, pointer: str, seen: dict[str, str]) -> object:
    """A large schema that comes again becomes a reference to where it first stood."""
    if isinstance(part, list):
        return [_said_once(item, f"{pointer}/{number}", seen) for number, item in enumerate(part)]
    if not isinstance(part, dict):
        return part
    text = json.dumps(part)
    if len(text) > 100 and not pointer.endswith("/properties") and seen.setdefault(text, pointer) != pointer:
        return {"$ref": seen[text]}
    return {key: _said_once(inner, f"{pointer}/{key}", seen) for key, inner in part.items()}


def schema_text() -> str:
    """As `cutspec schema` prints it."""
    statements = {key: {"description": meaning_of(key), **form.schema} for key, form in KEYS.items()}
    blocks = {
        name: head | {"properties": head["properties"] | _references(BLOCK_KEYS[name])} for name, head in HEADS.items()
    }
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A cutspec recipe",
        **closed({"$schema": {"type": "string"}} | _references([*TOP_KEYS, *SCOPE_KEYS])),
        "definitions": statements | blocks,
    }
    return json.dumps(_said_once(schema, "#", {}), indent=1) + "\n"
