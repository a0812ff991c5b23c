"""Works out `param`, `import`, `template`, `use` and `if`, which leaves only plain statements."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cutspec.dsl import limits, params
from cutspec.dsl.diagnostics import CutspecError, Diagnostic, Span, error
from cutspec.dsl.environment import Names
from cutspec.dsl.files import ParsedRecipe
from cutspec.dsl.growth import Runaway, runaway
from cutspec.dsl.hints import choose_from, clash, did_you_mean
from cutspec.dsl.literals import Value
from cutspec.dsl.reading import Reader
from cutspec.dsl.tree import Document, Phrase


class Statement(NamedTuple):
    """A phrase, the reader of its values, and the file that says it: in a template, the one with the `use`."""

    phrase: Phrase
    read: Reader
    file: Document


class Problems:
    """`with problems:` notes the error that its body raises, and goes on after it. A `Runaway` passes through."""

    def __init__(self) -> None:
        self.found: dict[Diagnostic, None] = {}
        self._met = 0

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, raised: BaseException | None, traceback: object) -> bool:
        if isinstance(raised, CutspecError) and not isinstance(raised, Runaway):
            self.add(raised.diagnostics)
            return True
        return False

    def add(self, diagnostics: Iterable[Diagnostic]) -> None:
        for diagnostic in diagnostics:
            self.found[diagnostic] = None
            self._met += 1
        if len(self.found) > limits.ERRORS:
            raise runaway(f"stopped after {limits.ERRORS} errors")
        if self._met > limits.REPEATED_ERRORS:
            raise runaway(f"stopped after meeting these errors {limits.REPEATED_ERRORS} times")

    def in_order(self) -> list[Diagnostic]:
        """By file and place, and no more than are reported in one run."""

        def place(diagnostic: Diagnostic) -> tuple[str, int, int]:
            spans = (label.span for label in diagnostic.labels)
            return next(((span.file, span.line, span.column) for span in spans), ("", 0, 0))

        return sorted(self.found, key=place)[: limits.ERRORS]


class Flattener:
    """Gives the plain statements of each scope, for one set of parameters."""

    def __init__(self, parsed: ParsedRecipe, names: Names, problems: Problems) -> None:
        self.parsed = parsed
        self.names = names
        self.problems = problems
        self.files: list[Document] = []
        self.incomplete = False
        """Whether an error left out a file, a branch or a template from the top of the recipe."""
        self._templates: dict[str, Statement] = {}
        self._params: dict[str, Statement] = {}
        self._top: dict[Document, list[Statement]] = {}
        """Each file's statements. A file comes after all that it imports."""

    def top(self) -> list[Statement]:
        """The statements at the top of all files, the weakest file first and the main one last."""
        self._gather(self.parsed.main, ())
        for name in self.names.declared:
            with self.problems:
                self.names.parameter(name)
        known = frozenset().union(*(file.parameters for file in self.files))
        for name in sorted(self.names.given.keys() - known - {*params.BATCH_NAMES} - self.names.unread):
            hint = choose_from(name, sorted(known)) or f"declare it: `param {name}: text`"
            self.problems.add(error(f"the recipe has no parameter `{name}`", help=hint).diagnostics)
        statements = [plain for written in self._top.values() for plain in self._expand(written, ())]
        self.incomplete = len(self.problems.found) > sum(len(file.errors) for file in self.files)
        return statements

    def inside(self, statement: Statement) -> list[Statement]:
        """The statements of a section's, a segment's or a pool's block."""
        block = statement.phrase.get("block")
        return list(self._expand(_within(block, statement), ())) if block else []

    def _gather(self, file: Document, importers: tuple[Document, ...]) -> None:
        self.files.append(file)
        self.names.unread |= file.unread
        self.problems.add(file.errors)
        read = Reader(self.names, file.path.parent)
        written = [Statement(phrase, read, file) for phrase in file.statements]
        self._top[file] = list(self._declare(written, (*importers, file)))

    def _declare(self, statements: list[Statement], chain: tuple[Document, ...]) -> Iterator[Statement]:
        """Take in a file's parameters and templates, then its imports, then its conditions."""
        for statement in statements:
            if statement.phrase.kind == "template":
                self._claim(self._templates, statement.phrase["NAME"], statement, chain)
            elif statement.phrase.kind == "param":
                declaration = statement.phrase["declaration"]
                if self._claim(self._params, declaration["NAME"], statement, chain):
                    self.names.declared[declaration["NAME"].text] = (declaration, statement.read)
                    self.names.values.clear()
        for statement in statements:
            if statement.phrase.kind == "import":
                with self.problems:
                    self._import(statement, chain)
        for statement in statements:
            if statement.phrase.kind == "choice":
                _check_depth(len(chain), statement.phrase.span)
                yield from self._declare(self._chosen(statement), (*chain, statement.file))
            elif statement.phrase.kind not in ("param", "template", "import"):
                yield statement

    def _claim(self, table: dict[str, Statement], name: Phrase, new: Statement, chain: tuple[Document, ...]) -> bool:
        """Give the name to this statement, unless a file that imports its file has it."""
        old = table.get(name.text)
        if old and old.file is new.file:
            twice = clash(f"`{name.text}` is defined twice", old.phrase.span, name.span, "rename one of them")
            self.problems.add(twice.diagnostics)
        if old and old.file in chain:
            return False
        table[name.text] = new
        return True

    def _import(self, statement: Statement, chain: tuple[Document, ...]) -> None:
        span = statement.phrase.span
        file = self.parsed.imported(statement.read.statement(Reader.path, statement.phrase["value"]), span)
        if file in chain:
            circle = [*dict.fromkeys(chain[chain.index(file) :]), file]
            raise error("these files import each other", span, note=" > ".join(each.path.name for each in circle))
        if file not in self.files:
            _check_depth(len(chain), span)
            if len(self.files) >= limits.FILES:
                raise runaway(f"a recipe may have at most {limits.FILES} files", span)
            self._gather(file, chain)

    def _expand(self, statements: list[Statement], within: tuple[Phrase, ...]) -> Iterator[Statement]:
        """`within` holds the templates and conditions that are being expanded."""
        for statement in statements:
            phrase = statement.phrase
            self._count(phrase, statements=1)
            if phrase.kind not in ("choice", "use"):
                yield statement
                continue
            _check_depth(len(within), phrase.span)
            origin, body = phrase, list[Statement]()
            with self.problems:
                origin, body = (
                    self._use(statement, within) if phrase.kind == "use" else (phrase, self._chosen(statement))
                )
            yield from self._expand(body, (*within, origin))

    def _count(self, phrase: Phrase, statements: int) -> None:
        values, characters = phrase.size
        self.names.growth.add(phrase.span, statements=statements, values=values, characters=characters)

    def _chosen(self, statement: Statement) -> list[Statement]:
        with self.problems:
            holding = (each["block"] for each in statement.phrase.all("branch") if _holds(statement.read, each))
            block = next(holding, statement.phrase.get("block"))
            return _within(block, statement) if block else []
        # No branch is chosen, and any of them may define a name or size its section.
        self.names.unread.update(each.text for each in statement.phrase.walk() if each.kind == "NAME")
        return [statement._replace(phrase=Phrase("broken", statement.phrase.span))]

    def _use(self, use: Statement, within: tuple[Phrase, ...]) -> tuple[Phrase, list[Statement]]:
        name = use.phrase["NAME"]
        if name.text not in self._templates:
            hint = choose_from(name.text, self._templates) or "define it with `template`, or `import` its file"
            raise self.names.unknown("template", name.text, name.span, hint)
        template, home, _ = self._templates[name.text]
        if template in within:
            raise runaway(f"template `{name.text}` uses itself", use.phrase.span)
        self._count(template, statements=0)
        read = Reader(self.names, home.folder)
        _bind(use, template, read)
        return template, _within(template["block"], Statement(template, read, use.file))


def _check_depth(depth: int, span: Span) -> None:
    if depth > limits.NESTING:
        raise runaway(f"imports, templates and conditions are nested more than {limits.NESTING} deep", span)


def _within(block: Phrase, owner: Statement) -> list[Statement]:
    return [Statement(phrase, owner.read, owner.file) for phrase in block.parts]


def _by_name(phrases: list[Phrase]) -> dict[str, Phrase]:
    found: dict[str, Phrase] = {}
    for phrase in phrases:
        name = phrase["NAME"].text
        if found.setdefault(name, phrase) is not phrase:
            raise clash(f"`{name}` is given twice", found[name].span, phrase.span, "keep one of them")
    return found


def _bind(use: Statement, template: Phrase, inner: Reader) -> None:
    """Give a template's parameters their values."""
    title = template["NAME"].text
    declarations, arguments = _by_name(template.all("declaration")), _by_name(use.phrase.all("argument"))
    for name, argument in arguments.items():
        if name not in declarations:
            hint = did_you_mean(name, declarations) or f"it has: {', '.join(declarations) or 'none'}"
            raise error(f"template `{title}` has no parameter `{name}`", argument["NAME"].span, help=hint)
    for name, declaration in declarations.items():
        if name in arguments:
            inner.arguments[name] = use.read.argument(arguments[name]["value"], declaration)
        elif declaration.get("value"):
            inner.arguments[name] = inner.statement(_default, declaration)
        else:
            hint = f"write `use {title}({name} = ...)`"
            raise error(f"template `{title}` needs a value for `{name}`", use.phrase.span, help=hint)


def _default(read: Reader, declaration: Phrase) -> Value:
    return read.argument(declaration["value"], declaration)


def _holds(read: Reader, branch: Phrase) -> bool:
    subject, test = read.value(branch["value"]), branch.get("is") or branch.get("is_not")
    if not test:
        return bool(subject.text.strip() if subject.kind in ("text", "path") else subject.amount)
    name = branch["value"].word
    declared = None if name in read.arguments else read.names.declared.get(name)
    found = False
    for part in test.parts:
        other = read.value_as(subject.kind, part, 'put text in quotes: "..."')
        if _meaning(other)[0] != _meaning(subject)[0]:
            raise error(f"cannot compare {subject.describe()} with {other.describe()}", part.span)
        if declared:
            params.check_choice(other, declared[0], part.span)
        found = found or _meaning(other) == _meaning(subject)
    return found == (test.kind == "is")


def _meaning(value: Value) -> tuple[object, ...]:
    """A value's sort, then what makes two of that sort equal."""
    if value.kind in ("text", "path", "dimensions"):
        return "text", value.text
    return (value.kind, value.amount / 1000, "s") if value.unit == "ms" else (value.kind, value.amount, value.unit)
