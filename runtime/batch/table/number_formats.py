"""A workbook's number or date as its format shows it (ECMA-376, 18.8.31), with English marks and names."""

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

from cutspec.runtime.tables import Faulty, Typed

TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^]]*\]|General|AM/PM|[0#?][0#?,]*(?:\.[0#?]*)?|\.[0#?]+|y+|m+|d+|h+|s+|.', re.IGNORECASE
)
DIGITS = re.compile(r"[.0#?][.,0#?]+|[0#?]")
LOCAL = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
"""These two stand for the reader's own way to write a date, which the file does not hold."""
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
UNITS = {"h": 3600, "m": 60, "s": 1}
EPOCH = datetime(1899, 12, 30)


@lru_cache(maxsize=256)
def _sections(code: str) -> list[list[str]]:
    """For positive numbers, negative ones, and zero."""
    sections: list[list[str]] = [[]]
    for token in TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    match token[0]:
        case '"':
            return token[1:-1]
        case "\\":
            return token[1:]
        case "_" | "*":
            return ""
        case "[":
            return token[2:-1].partition("-")[0] if token[1] == "$" else ""
    return token


def _unknown(code: str) -> Faulty:
    return Faulty(f"has a format that cutspec cannot show: {code}")


def show_number(value: float, code: str) -> str:
    """A number, as the format `code` shows it."""
    sections, number = _sections(code), Decimal(f"{value:.15g}")
    own = 1 if value < 0 and len(sections) > 1 else 2 if value == 0 and len(sections) > 2 else 0
    tokens = sections[own] if "@" not in sections[own] else ["General"]
    places = [index for index, token in enumerate(tokens) if DIGITS.fullmatch(token)]
    sign, plain = "-" if value < 0 else "", format(abs(number), "f")
    # Exponents, fractions, counting in thousands, and conditions.
    if (places and any(token in "Ee/" or token.endswith(",") for token in tokens)) or re.search(r"\[[<>=]", code):
        return Typed(sign + plain, sign + plain) if "E" in tokens else _unknown(code)
    parts = [plain if token.lower() == "general" else _literal(token) for token in tokens]
    if places:
        pattern = "".join(tokens[index] for index in places)
        before, after = _digits(abs(number) * (100 if "%" in tokens else 1), pattern)
        plain = (before or "0") + after
        before = re.sub(r"(?<=.)(?=(...)+$)", ",", before) if "," in pattern.partition(".")[0] else before
        # A pattern such as 000-0000 takes its digits from the right.
        for index in reversed(places):
            width = len(tokens[index].partition(".")[0])
            cut = 0 if index == places[0] else max(0, len(before) - width)
            before, parts[index] = before[:cut], before[cut:] + (after if "." in tokens[index] else "")
    shown = (sign if own == 0 else "") + "".join(parts).strip()
    return Typed(shown, sign + plain + ("%" if "%" in tokens else ""))


def _digits(amount: Decimal, pattern: str) -> tuple[str, str]:
    """What stands before the point, and from the point on: rounded and padded as a pattern such as #,##0.0# asks."""
    whole, _, decimals = pattern.partition(".")
    rounded = amount.scaleb(len(decimals)).to_integral_value(ROUND_HALF_UP).scaleb(-len(decimals))
    before, _, after = f"{rounded:.{len(decimals)}f}".partition(".")
    after = after.rstrip("0").ljust(decimals.count("0"), "0")
    return before.lstrip("0").zfill(whole.count("0")), f".{after}" if after else ""


def show_moment(value: datetime | timedelta, code: str) -> str:
    """A date or a time, as the format `code` shows it. A time of day comes as the time since midnight."""
    tokens = _sections(LOCAL.get(code, code))[0]
    lowered = [token.lower() for token in tokens]
    decimals = max((len(token) - 1 for token in tokens if re.fullmatch(r"\.0+", token)), default=0)
    seconds = round((value if isinstance(value, timedelta) else value - EPOCH).total_seconds(), decimals)
    moment = EPOCH + timedelta(seconds=seconds)
    fields = [token.strip("[]")[0] if re.fullmatch(r"\[?([ymdhs])\1*\]?", token) else "" for token in lowered]
    language = re.search(r"\[\$[^]-]*-([\w-]+)\]", code)
    if language and re.search("mmm|ddd", "".join(lowered)) and not re.search("(?i)^en|^x-|09$|F800", language[1]):
        return _unknown(code)

    def show(index: int) -> str:
        token, field = lowered[index], fields[index]
        if token == "am/pm":
            return "AM" if moment.hour < 12 else "PM"
        if not field:
            return (
                f".{moment.microsecond:06}"[: len(token)] if re.fullmatch(r"\.0+", token) else _literal(tokens[index])
            )
        if token[0] == "[":
            return f"{int(seconds // UNITS[field]):0{len(token) - 2}}"
        if field == "y":
            return str(moment.year)[2 if len(token) <= 2 else 0 :]
        if len(token) > 2 and field in "md":
            name = MONTHS[moment.month - 1] if field == "m" else DAYS[moment.weekday()]
            return name[: {3: 3, 5: 1}.get(len(token))]
        minutes = "".join(fields[:index]).endswith("h") or "".join(fields[index + 1 :]).startswith("s")
        hour = (moment.hour - 1) % 12 + 1 if "am/pm" in lowered else moment.hour
        numbers = {"m": moment.minute if minutes else moment.month, "d": moment.day, "h": hour, "s": moment.second}
        return f"{numbers[field]:0{len(token)}}"

    shown = "".join(map(show, range(len(tokens)))).strip()
    # Someone who types 1:30 sees 1:30, though the sheet stores an hour and a half.
    if isinstance(value, datetime) or "am/pm" in lowered or ("s" not in fields and not seconds % 60):
        return Typed(shown, shown)
    return Typed(shown, f"{Decimal(str(value.total_seconds())).normalize():f}s")
