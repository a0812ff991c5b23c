"""Gathers the facts about a recipe's media and compiles it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction
from functools import cache, partial

from cutspec.compiler.compile import compile_recipe
from cutspec.compiler.facts import Facts, Sentence, source_seconds
from cutspec.compiler.scopes import Scope
from cutspec.dsl.diagnostics import error, warn
from cutspec.dsl.directives import Avoid, Condition, Directive, Follow, Image, Include, Pace, Pin, Say, Show
from cutspec.dsl.recipe import Recipe
from cutspec.runtime.analysis.music.hear import hear
from cutspec.runtime.edit.asked import Asked, Earlier, basis_print
from cutspec.runtime.edit.inputs import directives_of, stated_rate
from cutspec.runtime.edit.lock import Chosen, Lock
from cutspec.runtime.edit.targets import like_the_footage, targets_of
from cutspec.runtime.edit.timeline import Target
from cutspec.runtime.library.library import Library
from cutspec.runtime.library.loading import load_library
from cutspec.runtime.library.query import Query, gauge, nearest_things
from cutspec.runtime.library.styles import resolve
from cutspec.runtime.solve.setting import Setting, speed_of
from cutspec.runtime.solve.supply import supply_of


@dataclass(frozen=True)
class Prepared:
    recipe: Recipe
    setting: Setting
    chosen: Chosen
    targets: tuple[Target, ...]
    earlier: Earlier


def library_for(recipe: Recipe) -> Library:
    """A logo that lies in the footage folder is not footage."""
    directives = directives_of(recipe)
    pinned = {pin.source for pin in directives if isinstance(pin, Pin)}
    logos = {image.source for image in directives if isinstance(image, Image)}
    return load_library(recipe.footage, pinned=pinned, leave=logos)


def prepare(recipe: Recipe, library: Library, old: Lock | None = None) -> Prepared:
    """With `old`, what that plan chose by itself stays: size, rate, length and automatic pace."""
    same_footage = old and any(shot.source and library.number(shot.source) is not None for shot in old.timeline.shots)
    chosen = old.chosen if old and same_footage else like_the_footage(library)
    targets = targets_of(recipe, chosen)
    if not (old and same_footage and old.basis == basis_print(recipe, targets[0])):
        old = None
    earlier = Earlier(Asked(recipe), old.timeline if old else None)

    directives = directives_of(recipe)
    _check_tags(library, directives)
    texts = [text for rule in directives if isinstance(rule, Show) for text in rule.queries]
    queries = gauge(library, [*texts, *(rule.query for rule in directives if isinstance(rule, Avoid))])
    followed = {
        rule.name if isinstance(rule, Follow) else rule.like for rule in directives if isinstance(rule, Follow | Pace)
    }
    facts = Facts(
        fps=stated_rate(recipe) or chosen.fps,
        supply=cache(partial(supply_of, library, queries)),
        song=hear(recipe.music) if recipe.music else None,
        styles={name: resolve(mix) for name, mix in recipe.styles.items() if name in followed},
        speech=_sentences,
        kept_pace=earlier.lengths,
        kept_length=old.chosen.length if old else None,
        moment=partial(_moment, library),
    )
    graph = compile_recipe(recipe, facts)
    spoken = [text for slot in graph.slots for text in slot.queries if text not in queries]
    _warn_unserved(library, queries, (rule for rule in directives if isinstance(rule, Show)))
    setting = Setting(graph, library, queries | gauge(library, spoken), targets[0].width / targets[0].height)
    return Prepared(recipe, setting, chosen.model_copy(update={"length": graph.chosen_length}), targets, earlier)


def _sentences(say: Say, voice: str | None) -> Sequence[Sentence]:
    from cutspec.runtime.speech.sentences import sentences_of

    return sentences_of(say, voice)


def _moment(library: Library, pin: Pin, scope: Scope) -> Fraction:
    if (number := library.number(pin.source)) is None:
        raise error(f'"{pin.source.name}" cannot be read, so it cannot be pinned', pin.span)
    source = library.sources[number]
    seconds = source_seconds(pin.end, source.index.fps) - source_seconds(pin.start, source.index.fps)
    if seconds <= 0:
        raise error("this moment ends before it starts", pin.span)
    return seconds / speed_of(scope, source)


def _check_tags(library: Library, directives: Iterable[Directive]) -> None:
    """A misspelt tag would otherwise be a rule that quietly does nothing."""
    known = sorted({tag for source in library.sources for row in source.log for tag in row.tags})
    for rule in directives:
        if isinstance(rule, Include) and rule.each_tag is not None:
            tags, needed = [rule.each_tag], True
        elif isinstance(rule, Condition) and rule.attribute == "tag":
            tags, needed = list(rule.values), False
        else:
            continue
        for tag in (tag for tag in tags if tag.casefold() not in known):
            close = get_close_matches(tag.casefold(), known, 1)
            hint = f'did you mean "{close[0]}"?' if close else 'tags come from a log: footage "clips/" labels "log.csv"'
            if needed:
                raise error(f'no footage has the tag "{tag}"', rule.span, help=hint)
            warn(f'no footage has the tag "{tag}"', rule.span, help=hint)


def _warn_unserved(library: Library, queries: dict[str, Query], shows: Iterable[Show]) -> None:
    for show in shows:
        if not any(queries[text].served for text in show.queries):
            things = ", ".join(f'"{thing}"' for thing in nearest_things(library, show.queries[0]))
            asked = " or ".join(f'"{text}"' for text in show.queries)
            warn(
                f"nothing in the footage clearly shows {asked}", show.span, help=f"the nearest that it holds: {things}"
            )
