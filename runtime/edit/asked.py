"""Fingerprints of what a recipe asks for. A locked shot stays for as long as its own fingerprint does."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cache

from cutspec.compiler.graph import EditGraph, Slot
from cutspec.compiler.scopes import Scope, outline, reuse_of
from cutspec.compiler.slots import scope_slot
from cutspec.dsl.directives import Ban, Card, Follow, Include, Order, Pace, Say, Speed, UseHeuristic
from cutspec.dsl.load import standard_library
from cutspec.dsl.recipe import Recipe
from cutspec.runtime.edit.plain import fingerprint
from cutspec.runtime.edit.timeline import Shot, Target, Timeline
from cutspec.runtime.files import content_hash
from cutspec.runtime.solve.pick import Pick


def own_definitions(recipe: Recipe) -> dict[str, dict[str, object]]:
    """The recipe's heuristics and syntaxes without the built-in ones, whose retuning must not unlock an edit."""
    built_in = standard_library()
    return {
        kind: {
            name: value for name, value in getattr(recipe, kind).items() if value != getattr(built_in, kind).get(name)
        }
        for kind in ("heuristics", "syntaxes")
    }


def recipe_print(recipe: Recipe) -> str:
    meaning = recipe.model_copy(update={"path": recipe.path.parent, "params": {}, **own_definitions(recipe)})
    return fingerprint(meaning, recipe.path.parent)


def basis_print(recipe: Recipe, first: Target) -> str:
    music = recipe.music and (content_hash(recipe.music.path), recipe.music.start)
    shape = round(first.width / first.height, 2)
    return fingerprint((music, recipe.seed, reuse_of(outline(recipe)).mode, shape), recipe.path.parent)


class Asked:
    """Bans are left out of fingerprints: a locked shot that one hits fails the rule, and only it is replaced."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe, self.folder = recipe, recipe.path.parent
        self._own = own_definitions(recipe)
        self.of_scope = cache(self._of_scope)

    def _of_scope(self, scope: Scope) -> str:
        heuristic = scope.setting(UseHeuristic)
        name = heuristic.name if heuristic else "balanced"
        follows = [
            (follow, self._own["syntaxes"].get(follow.name), self.recipe.styles.get(follow.name))
            for follow in scope.every(Follow)
        ]
        asks = (
            (name, self._own["heuristics"].get(name), follows, self._wishes(scope_slot(scope, self.recipe))),
            (scope.setting(Pace), scope.setting(Speed), scope.every(Order), scope.every(Include), scope.every(Say)),
            bool(scope.setting(Card)),
        )
        return fingerprint(asks, self.folder)

    @staticmethod
    def _wishes(slot: Slot) -> object:
        return slot.show, slot.avoid, slot.prefer, [rule for rule in slot.rules if not isinstance(rule, Ban)], slot.pin

    def of_slot(self, slot: Slot) -> str:
        """Its scope's fingerprint; and after a `+`, that of anything asked of this slot alone."""
        wishes = self._wishes(slot)
        alone = wishes != self._wishes(scope_slot(slot.scope, self.recipe))
        return self.of_scope(slot.scope) + (f"+{fingerprint(wishes, self.folder)[:4]}" if alone else "")


class Earlier:
    """The shots of a lock, matched with the scopes of the recipe as it is now."""

    def __init__(self, asked: Asked, timeline: Timeline | None) -> None:
        self.asked, self.fps = asked, timeline.fps if timeline else Fraction(1)
        names = {section.name for section in asked.recipe.sections}
        self._shots: dict[tuple[str, str], list[Shot]] = defaultdict(list)
        self._renamed: list[tuple[str, str]] = []
        for shot in timeline.shots if timeline else ():
            place = shot.section, shot.asked.partition("+")[0]
            if shot.section not in names and place not in self._shots:
                self._renamed.append(place)
            self._shots[place].append(shot)

    def _place(self, scope: Scope) -> tuple[str, str]:
        place = scope.section, self.asked.of_scope(scope)
        if place not in self._shots and (old := [other for other in self._renamed if other[1] == place[1]]):
            self._renamed.remove(old[0])
            self._shots[place] = self._shots.pop(old[0])
        return place

    def shots(self, scope: Scope) -> Sequence[Shot]:
        return self._shots.get(self._place(scope), [])

    def lengths(self, scope: Scope) -> list[Fraction]:
        """Segments of one section that ask for the same cannot be told apart, so they have none."""
        siblings = [scope.parent, *scope.parent.children] if scope.parent and scope.parent.parent else scope.children
        if any(other is not scope and self.asked.of_scope(other) == self.asked.of_scope(scope) for other in siblings):
            return []
        return [shot.frames / self.fps for shot in self.shots(scope)]

    def picks(self, graph: EditGraph) -> dict[int, Pick]:
        picks, seen = {}, Counter[tuple[str, str]]()
        for index, slot in enumerate(graph.slots):
            shots, number = self.shots(slot.scope), seen[self._place(slot.scope)]
            seen[self._place(slot.scope)] += 1
            if (
                number < len(shots)
                and shots[number].asked == self.asked.of_slot(slot)
                and (source := shots[number].source)
            ):
                picks[index] = Pick(source, shots[number].source_in)
        return picks
