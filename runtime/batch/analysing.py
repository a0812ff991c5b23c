"""Analysis that is done once, ahead of the rows that need it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from cutspec.dsl.diagnostics import CutspecError
from cutspec.dsl.directives import Avoid, Pin, Show
from cutspec.dsl.recipe import Footage, Music, Recipe
from cutspec.runtime.batch.workers.pools import Pool
from cutspec.runtime.batch.workers.tasks import Task
from cutspec.runtime.edit.inputs import directives_of
from cutspec.runtime.files import cache_folder, scratch_folder
from cutspec.runtime.library.finding import find_footage
from cutspec.runtime.library.index import index_sources
from cutspec.runtime.library.loading import footage_files
from cutspec.runtime.progress import progress

AT_ONCE = 500
"""Sources or texts whose results are in memory together."""


def index_on_cluster(paths: Sequence[Path], address: str) -> None:
    """Fill the shared cache with the index of folders, files or globs."""
    from cutspec.runtime.batch.workers.cluster import Cluster

    files = [file for path in paths for file in find_footage(path.absolute())]
    with scratch_folder(cache_folder("render")) as scratch, closing(Cluster(address)) as cluster:
        _index_across(cluster, files, scratch)


def _index_across(pool: Pool, files: Iterable[Path], scratch: Path) -> None:
    """What is wrong with a source is said when its index is read."""
    sizes = {file: file.stat().st_size + 1 for file in files}
    largest_first = sorted(sizes, key=sizes.__getitem__, reverse=True)
    tasks = ((file, Task(step="index", scratch=scratch, sources=(file,))) for file in largest_first)
    with progress("Analysing footage", sum(sizes.values())) as advance:
        for file, _ in pool.run(tasks):
            advance(sizes[file])


class Needs:
    """What the rows that are still to be solved will look up."""

    def __init__(self) -> None:
        self._footage: dict[Path, None] = {}
        self._texts: dict[str, None] = {}
        self._music = Counter[Music]()

    def add(self, recipe: Recipe) -> None:
        """Count in one video's recipe."""
        self._footage |= dict.fromkeys(footage.path for footage in recipe.footage)
        self._music.update([recipe.music] if recipe.music else [])
        for rule in directives_of(recipe):
            if isinstance(rule, Pin):
                self._footage[rule.source] = None
            elif isinstance(rule, Show | Avoid):
                self._texts |= dict.fromkeys(rule.queries if isinstance(rule, Show) else [rule.query])

    def analyse(self, cluster: Pool | None, scratch: Path) -> None:
        """Analyse it all, so that no worker loads a model for these and no two analyse the same thing. A song that
        cannot be heard is left for its rows to fail on."""
        from cutspec.runtime.analysis.clip import embed_texts
        from cutspec.runtime.analysis.music.hear import hear

        if cluster:
            _index_across(cluster, (file for path in self._footage for file in find_footage(path)), scratch)
        else:
            files = list(footage_files([Footage(path=path) for path in self._footage]))
            for start in range(0, len(files), AT_ONCE):
                index_sources(files[start : start + AT_ONCE])
        texts = list(self._texts)
        for start in range(0, len(texts), AT_ONCE):
            embed_texts(texts[start : start + AT_ONCE])
        for music in (music for music, rows in self._music.items() if rows > 1):
            with suppress(CutspecError):
                hear(music)
