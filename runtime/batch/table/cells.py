"""A cell as a value of its parameter's type, spelt as it would be after `--set`."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from decimal import Decimal

from cutspec.dsl.diagnostics import CutspecError, Span, error
from cutspec.runtime.tables import Faulty, Typed

AMOUNT = re.compile(r"([-+]?)([0-9.,](?:[0-9.,]|[\s'\u2019](?=[0-9]{3}))*)(\s*[a-z]*)")
SPELLINGS = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{other}\s'\u2019][0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}})"
        rf"(?:[{mark}][0-9]+)?"
    )
    for mark, other in (".,", ",.")
}
"""How numbers are written where each mark is the decimal one."""
PLAIN = re.compile(r"[0-9]+(\.[0-9]{1,2})?s?")
EXPONENT = re.compile(r"[-+]?[0-9]([.,][0-9]+)?[eE][-+]?[0-9]{1,2}")
CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
CLOCK = re.compile(r"[0-9:]+:[0-9]+,[0-9]+")
FULL_WIDTH = {0xFEE0 + code: code for code in range(0x21, 0x7F)}
SHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!|ERROR!)")


def decimal_mark(column: Iterable[str]) -> str | None:
    """The mark that a column's own numbers prove to be the decimal one, if they agree."""
    amounts = (_amount(cell) for cell in set(column) if not isinstance(cell, Typed))
    proven = {marks[0] for amount in amounts if amount and len(marks := _marks(amount[2])) == 1}
    return proven.pop() if len(proven) == 1 else None


def as_given(cell: str, name: str, kind: str, mark: Callable[[], str | None], span: Span | None) -> str:
    """The cell's value for the parameter `name` of type `kind`. What is not of the type is passed on, for the recipe
    to refuse. `mark` gives the column's `decimal_mark`, which is needed only for a number such as 1.234."""
    if isinstance(cell, Faulty):
        raise error(f'the column "{name}" {cell}', span)
    if SHEET_ERROR.fullmatch(cell):
        raise error(f'the column "{name}" holds the error {cell}', span, help="mend the formula that fills it")
    if control := CONTROL.search(cell):
        message = f'the column "{name}" holds the control character U+{ord(control[0]):04X}'
        raise error(message, span, help="it cannot be seen; type the cell again")
    if kind not in ("number", "duration"):
        return str(cell)
    if cell.rstrip().endswith("%") and kind == "number":
        hint = "write the plain number that is meant; to show it with its sign, make the parameter `text`"
        raise error(f'"{cell}" in the column "{name}" may count in hundredths or in wholes', span, help=hint)
    if isinstance(cell, Typed):
        return cell.plain
    if PLAIN.fullmatch(cell):
        return cell
    if EXPONENT.fullmatch(cell):
        return format(Decimal(cell.replace(",", ".")), "f")
    if CLOCK.fullmatch(cell):
        return cell.replace(",", ".")
    if not (amount := _amount(cell)) or not (marks := _marks(amount[2])):
        return cell
    sign, digits, unit = amount.groups()
    readings = {each: re.sub(f"[^0-9{each}]", "", digits).replace(each, ".") for each in marks}
    if len({*readings.values()}) == 1:
        return sign + readings[marks[0]] + unit
    if unit.strip() == "s":
        return sign + digits.replace(",", ".") + unit
    if proven := mark():
        return sign + readings[proven] + unit
    whole, fraction = sorted(readings.values(), key=len)
    hint = f"write {whole} or {fraction}0"
    raise error(f'"{cell}" in the column "{name}" may be {whole} or {fraction}', span, help=hint)


def is_sum(total: str, column: list[str]) -> bool:
    """Whether the numbers of a column add up to `total`, but for rounding."""
    mark = decimal_mark([total, *column])
    try:
        whole, *parts = (
            float(as_given(cell, "", "number", lambda: mark, None)) for cell in [total, *filter(None, column)]
        )
    except (CutspecError, ValueError):
        return False
    return abs(whole - sum(parts)) <= 0.005 * len(parts)


def _amount(cell: str) -> re.Match[str] | None:
    """Sign, digits and unit, without any currency symbol."""
    bare = "".join(character for character in cell.translate(FULL_WIDTH) if unicodedata.category(character) != "Sc")
    bare = re.sub(r"^\((.*)\)$", r"-\1", bare.strip()).replace("\u2212", "-")
    return AMOUNT.fullmatch(bare.strip())


def _marks(digits: str) -> list[str]:
    """The decimal marks under which these digits are a well-formed number."""
    return [mark for mark, spelling in SPELLINGS.items() if spelling.fullmatch(digits)]
