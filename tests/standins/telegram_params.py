"""Decodes the parameters of a Bot API call and checks them against the published schema."""

import json
import re
from dataclasses import dataclass, field
from email.parser import BytesHeaderParser
from email.policy import HTTP
from functools import cache
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

SPEC = Path(__file__).resolve().parents[3] / "shared" / "data" / "bot-api.json"
# A form has no types: these stay text even when they look like JSON.
TEXTUAL = {"name", "text", "caption", "callback_query_id", "inline_message_id", "message_effect_id", "url"}
SCALARS = {"String": (str,), "Integer": (int,), "Float": (int, float), "Boolean": (bool,), "True": (bool,)}


@dataclass
class Upload:
    name: str
    content: bytes = field(repr=False)


def decode(request):
    """Raises UnicodeDecodeError for text that is not UTF-8."""
    kind = request.headers.get_content_type()
    pairs = _form(urlsplit(request.target).query)
    if kind == "multipart/form-data":
        pairs += _multipart(request.body, request.headers.get_boundary().encode())
    elif kind != "application/json":
        pairs += _form(request.body.decode())
    params = {name: _typed(name, value) for name, value in pairs}
    return params | json.loads(request.body) if kind == "application/json" else params


def _form(text):
    return parse_qsl(text, keep_blank_values=True, errors="strict")


def _multipart(body, boundary):
    for part in (b"\r\n" + body).split(b"\r\n--" + boundary)[1:-1]:
        head, _, content = part[2:].partition(b"\r\n\r\n")
        headers = BytesHeaderParser(policy=HTTP).parsebytes(head)
        name, filename = headers["Content-Disposition"].params["name"], headers.get_filename()
        yield name, content.decode() if filename is None else Upload(filename, content)


def _typed(name, value):
    if name in TEXTUAL or isinstance(value, Upload):
        return value
    try:
        return json.loads(value)
    except ValueError:
        return value


@cache
def _spec():
    if not SPEC.exists():
        return None
    spec = json.loads(SPEC.read_bytes())
    # The file describes Bot API 10.1. Blocks came with 10.2, and have rules of their own; this, with 10.3.
    newer = {"name": "force_reply", "types": ["Boolean"], "required": False, "description": ""}
    spec["types"]["InlineKeyboardMarkup"]["fields"].append(newer)
    return spec


def schema_problems(method, params):
    if method == "sendMediaGroup":  # Its uploads go by names that the client makes up.
        params = {name: value for name, value in params.items() if not isinstance(value, Upload)}
    return _object(params, _spec()["methods"][method], "") if _spec() else []


def _object(value, schema, path):
    fields = {entry["name"]: entry for entry in schema.get("fields", [])}
    problems = [f"unknown parameter {path}{name}" for name in value if name not in fields]
    for name, entry in fields.items():
        if name not in value:
            problems += [f"missing parameter {path}{name}"] if entry["required"] else []
            continue
        problems += _any_of(value[name], entry["types"], path + name)
        # Only the prose says which subtype a `type` selects.
        fixed = name == "type" and re.search(r"must be \W?(\w+)\W?$", entry["description"])
        if fixed and value[name] != fixed[1]:
            problems.append(f"{path}type is {value[name]!r}, not {fixed[1]!r}")
    return problems


def _any_of(value, types, path):
    return min((_one(value, name, path) for name in types), key=len)


def _one(value, name, path):
    wrong = [f"{path} is not {name}: {value!r:.80}"]
    if name in SCALARS:
        return [] if type(value) in SCALARS[name] else wrong
    if name == "InputRichMessage":
        return [] if isinstance(value, dict) else wrong
    if name == "InputFile":
        return [] if isinstance(value, Upload) else wrong
    if name.startswith("Array of "):
        if not isinstance(value, list):
            return wrong
        inner = name.removeprefix("Array of ")
        return [problem for i, item in enumerate(value) for problem in _one(item, inner, f"{path}[{i}]")]
    schema = _spec()["types"][name]
    if "subtypes" in schema:
        return _any_of(value, schema["subtypes"], path)
    return _object(value, schema, f"{path}.") if isinstance(value, dict) else wrong
