"""Each statement's key and form in a YAML or JSON recipe. A new statement is one line here."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from cutspec.dsl import limits, params
from cutspec.dsl.data import forms
from cutspec.dsl.data.forms import LOOSE, NAME, NUMBER, REFERENCE, STRING, TEXT, TIME, Form, Schema, named, record, word
from cutspec.dsl.data.nodes import Composer, Node
from cutspec.dsl.diagnostics import CutspecError, display_name, error
from cutspec.dsl.hints import choose_from
from cutspec.dsl.parse import normalise
from cutspec.dsl.read_directives import PLACES, REUSE_MODES
from cutspec.dsl.read_formats import QUALITIES
from cutspec.dsl.tree import Document, Phrase
from cutspec.dsl.values import MOTIONS, SIZES, CaptionMode, FitMode, TransitionKind, Weights
from cutspec.dsl.vocabulary import STATEMENTS


def parse_data(text: str, path: Path) -> Document:
    """As `parse`, for the language that the file's extension names."""
    composer = Composer(normalise(text), display_name(path))
    root = composer.from_json() if path.suffix.lower() == ".json" else composer.from_yaml()
    statements = _statements({key: node for key, node in forms.mapping(root).items() if key != "$schema"})
    return Document(path, tuple(statements), tuple(root.faults.errors), frozenset(root.faults.unread))


def _guarded(form: Form, node: Node) -> list[Phrase]:
    """A fault costs only its own statement. Past as many as are reported, the rest is not read."""
    if len(node.faults.errors) > limits.ERRORS:
        return [Phrase("broken", node.whole)]
    try:
        return form.read(node)
    except CutspecError as fault:
        node.faults.errors += fault.diagnostics
        node.faults.unread.update(node.words())
        return [Phrase("broken", node.whole)]


def _statements(given: Mapping[str, Node], other_keys: tuple[str, ...] = ()) -> list[Phrase]:
    """Whether a statement may stand in this scope is for the expansion to say."""

    def refuse(node: Node) -> list[Phrase]:
        raise forms.unknown_key(key, node, [*other_keys, *SCOPE_KEYS, *KEYS] if other_keys else KEYS)

    found = []
    for key, node in given.items():
        if key not in other_keys:
            found += _guarded(KEYS.get(key, Form(refuse, {})), node)
    return found


def _repeated(form: Form) -> Form:
    """One statement, or a list of any number."""
    return Form(
        lambda node: [each for item in forms.items(node) for each in _guarded(form, item)],
        forms.one_or_list(form.schema),
    )


def _with_block(name: str, fields: Mapping[str, Form], *required: str, short: str | None = None) -> Form:
    """A record whose other keys are the statements of its block. `name` is its entry in the schema."""
    head = record(fields, *required, short=short)

    def read(node: Node) -> list[Phrase]:
        if not isinstance(node.value, dict):
            return head.read(node)
        given = forms.mapping(node)
        block = Phrase("block", node.span, tuple(_statements(given, tuple(fields))))
        return [*head.read(replace(node, value={key: given[key] for key in fields if key in given})), block]

    HEADS[name] = record(fields, *required).schema
    reference = {"$ref": f"#/definitions/{name}"}
    return Form(read, {"anyOf": [fields[short].schema, reference]} if short else reference)


def _or_stand_in(form: Form) -> Form:
    """In a list of sections or segments, a lone `use` or `if` gives those that stand at its place."""

    def read(node: Node) -> list[Phrase]:
        given = forms.mapping(node)
        return _statements(given) if list(given) in (["use"], ["if"]) else form.read(node)

    lone = [forms.closed({key: {"$ref": f"#/definitions/{key}"}}) for key in ("use", "if")]
    return _repeated(Form(read, {"anyOf": [form.schema, *lone]}))


def _test(values: Form) -> Form:
    """A value, a list of them, or `{not: ...}`."""
    plain, negated = values.several().inside("is"), record({"not": values.several().inside("is_not")}, "not")
    return Form(
        lambda node: (negated if isinstance(node.value, dict) else plain).read(node),
        {"anyOf": [plain.schema, negated.schema]},
    )


def _led_by(token: str, form: Form, kind: str = "") -> Form:
    """For a key that is itself a word of its statement."""

    def read(node: Node) -> list[Phrase]:
        name = Phrase("NAME", node.key or node.span, text=token)
        return [Phrase(kind, name.span, (name,)) if kind else name, *form.read(node)]

    return Form(read, form.schema)


def _places(node: Node) -> list[Phrase]:
    words = forms.scalar(node).split()
    if odd := next((each for each in words if each not in PLACES), None):
        raise error(f"unknown place `{odd}`", node.span, help=choose_from(odd, PLACES))
    return [Phrase("place", node.span, (Phrase("NAME", node.span, text=each),)) for each in words]


def _tokens(node: Node) -> list[Phrase]:
    return [token for value in forms.amounts(node, "0.5") for token in value.parts]


def _type(node: Node) -> list[Phrase]:
    parts = (STRING.several() if isinstance(node.value, list) else NAME).read(node)
    return [Phrase("type", node.span, tuple(parts))]


def _choice(node: Node) -> list[Phrase]:
    parts = _IF.read(node)
    branch = Phrase("branch", node.whole, tuple(part for part in parts if part.kind != "else"))
    return [
        Phrase("choice", node.whole, (branch, *(replace(part, kind="block") for part in parts if part.kind == "else")))
    ]


def _each_inside(kind: str, form: Form) -> Form:
    return Form(lambda node: [Phrase(kind, each.span, (each,)) for each in form.read(node)], form.schema)


def _rule(kind: str, fields: Mapping[str, Form], *required: str | tuple[str, ...], **options: Any) -> Form:
    return _repeated(record(fields, *required, **options).inside(kind))


HEADS: dict[str, Schema] = {}
"""The schema of the fixed keys of each statement that has a block."""

_BLOCK = _with_block("block", {})
_FOR, _AT = {"for": TIME.inside("for")}, {"at": TIME.inside("at")}
_RANGE = {"from": TIME.inside("begin"), "to": TIME.inside("end")}
_WEIGHT = {"weight": NUMBER.inside("weight")}
_POSITION = {"position": forms.amount("first").called("position")}
_ATTRIBUTES = {"size": word(SIZES), "motion": word(MOTIONS), "tag": TEXT}
_CONDITION = _POSITION | {key: _led_by(key, _test(values)) for key, values in _ATTRIBUTES.items()}
_OVERLAY = {
    **_AT,
    **_FOR,
    "place": Form(_places, {"type": "string", "examples": ["top right", "center"]}),
    "size": forms.amount("6%").inside("size"),
    "fade": TIME.inside("soften"),
}
_TYPE = Form(_type, {"anyOf": [{"enum": list(params.TYPES)}, {"type": "array", "items": forms.SCALAR}]})
_DECLARATIONS = named("declaration", record({"type": _TYPE, "default": LOOSE}, "type", short="type"))
_MATRIX = Form(_tokens, forms.SCALAR).several().inside("row").several().inside("matrix")
_LENGTHS = Form(forms.amounts, forms.SCALAR).several()
_SHARE = {"share": forms.amount("70%").called("percent"), "style": NAME, "reference": TEXT.inside("reference")}
_STYLE = {
    "reference": TEXT.inside("reference").inside("share"),
    "blend": record(_SHARE, ("style", "reference")).inside("share").several(),
    "size": _MATRIX.inside("size_table"),
    "motion": _MATRIX.inside("motion_table"),
    "lengths": _LENGTHS.inside("lengths"),
}
_TERMS = {term: _led_by(term, NUMBER).inside("term") for term in Weights.model_fields}
_IF = record(
    {"param": NAME.inside("value"), "is": _test(LOOSE), "then": _BLOCK, "else": _BLOCK.called("else")}, "param", "then"
)
_MUSIC = {
    "path": TEXT,
    **_RANGE,
    **_FOR,
    "loop": forms.flag("loop"),
    "meter": NUMBER.inside("meter"),
    "tempo": forms.amount("120").inside("tempo"),
    "offset": TIME.inside("offset"),
    "grid": TEXT.inside("grid"),
}
_OUTPUT = {
    "path": TEXT,
    "size": forms.amount("1920x1080"),
    "fps": forms.amount("24", "fps"),
    "quality": word(QUALITIES).inside("quality"),
}
_FOOTAGE = {"pool": NAME, "path": TEXT, "labels": TEXT.inside("labels")}
_SECTION = {"name": STRING, **_FOR, "until": TIME.inside("until")}
_INCLUDE = {"path": TEXT, **_AT, "each_file": forms.flag("each_file"), "each_tag": TEXT.inside("each_tag")}
_SAY = {"text": TEXT, "file": TEXT.inside("recording"), "script": TEXT.inside("script")}
_TITLE = {"text": TEXT, **_OVERLAY, "color": TEXT.inside("color"), "font": TEXT.inside("font")}
_SOUND = {"mode": word(("source", "mute")).called("word"), "level": forms.amount("-12dB")}
_TRANSITION = {"kind": word(get_args(TransitionKind)).called("word"), "for": TIME}

TOP_KEYS: dict[str, Form] = {
    "import": _repeated(TEXT.inside("import")),
    "params": _each_inside("param", _DECLARATIONS),
    "templates": named("template", _with_block("template", {"params": _DECLARATIONS})),
    "footage": _repeated(_with_block("pool", _FOOTAGE, "path", short="path").inside("footage")),
    "music": record(_MUSIC, "path", short="path").inside("music"),
    "length": TIME.inside("length"),
    "output": _rule("output", _OUTPUT, short="path"),
    "seed": NUMBER.inside("seed"),
    "heuristics": named("heuristic", record({"like": REFERENCE.inside("like"), **_TERMS}), as_value=True),
    "syntaxes": named("syntax", record({"on": word(("size", "motion")), "rows": _MATRIX}, "on", "rows")),
    "styles": named(
        "style",
        record(_STYLE, ("reference", "blend", "size"), short="reference", needs={"motion": "size", "lengths": "size"}),
    ),
    "sections": _or_stand_in(_with_block("section", _SECTION, "name").inside("section")),
}
SCOPE_KEYS: dict[str, Form] = {
    "use": _rule("use", {"template": NAME, "with": named("argument", LOOSE)}, "template", short="template"),
    "if": _repeated(Form(_choice, _IF.schema)),
    "show": TEXT.several().inside("show"),
    "avoid": _repeated(TEXT.inside("avoid")),
    "from": REFERENCE.several().inside("from"),
    "pace": _LENGTHS.inside("pace"),
    "heuristic": REFERENCE.inside("use_heuristic"),
    "follow": _rule("follow", {"name": REFERENCE, **_WEIGHT}, "name", short="name"),
    "require": _rule("require", _CONDITION, tuple(_ATTRIBUTES)),
    "prefer": _rule("prefer", _CONDITION | _WEIGHT, tuple(_ATTRIBUTES)),
    "order": word(("chronological",)).inside("order"),
    "reuse": word(REUSE_MODES).inside("reuse"),
    "pin": _rule("pin", {**_POSITION, "path": TEXT, **_RANGE}, "position", "path"),
    "include": _rule("include", _INCLUDE, ("path", "each_file", "each_tag"), short="path", needs={"at": "path"}),
    "ban": _rule("ban", {"path": TEXT, **_RANGE, "last": TIME.inside("last")}, "path", short="path"),
    "transition": record(_TRANSITION, "kind", short="kind").inside("transition"),
    "fade": record({edge: _led_by(edge, TIME, "word").inside("fade") for edge in ("in", "out")}),
    "speed": NUMBER.inside("speed"),
    "fit": word(get_args(FitMode)).inside("fit"),
    "title": _rule("title", _TITLE, "text", short="text"),
    "image": _rule("image", {"path": TEXT, **_OVERLAY}, "path", short="path"),
    "card": TEXT.inside("card"),
    "say": _rule("say", _SAY, ("text", "file"), short="text", needs={"script": "file"}),
    "voice": TEXT.inside("voice"),
    "captions": word(get_args(CaptionMode)).inside("captions"),
    "sound": record(_SOUND, "mode", short="mode").inside("sound"),
    "grade": TEXT.inside("grade"),
}
KEYS = TOP_KEYS | SCOPE_KEYS | {"segments": _or_stand_in(_with_block("segment", _FOR).inside("segment"))}


def meaning_of(key: str) -> str:
    """What a key's statement means. A key may be its plural, as `sections` and `syntaxes` are."""
    return STATEMENTS[next(name for name in (key, key[:-1], key[:-2]) if name in STATEMENTS)]
