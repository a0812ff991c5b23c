"""Where a batch keeps its locks. They are named by their values, so a row keeps its lock wherever it stands."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from cutspec.dsl.params import TRUTHS
from cutspec.dsl.recipe import Recipe
from cutspec.runtime.batch.template import Template, located
from cutspec.runtime.edit.lock import lock_path
from cutspec.runtime.files import digest


def batch_folder(recipe: Path) -> Path:
    """Where the batches of a recipe keep their locks, receipts and manifests."""
    return recipe.with_suffix(".batch")


def batch_lock(template: Template, values: Mapping[str, str]) -> Path:
    """The same for values that mean the same. They hold `row` only for a row that repeats an earlier one."""
    parameters, meant = template.parameters(values), {}
    for name, text in sorted(values.items()):
        kind = parameters[name].kind if name in parameters else "number"
        if kind == "path":
            text = located(text, template.folder)
            if Path(text).drive == template.path.drive:
                text = os.path.relpath(text, template.path.parent).replace(os.sep, "/")
        elif kind == "bool":
            text = str(TRUTHS.get(text.strip().lower()))
        meant[name] = text
    variant = "1" if "variant" in parameters else meant.pop("variant", "1")
    texts = (text for name, text in meant.items() if name in parameters and parameters[name].kind == "text")
    words = re.sub(r"[^a-z0-9]+", "-", " ".join(texts).lower())[:32].strip("-")
    name = "-".join(filter(None, [words, digest(meant)[:12], f"v{variant}" * (variant != "1")]))
    return Path(batch_folder(template.path), "locks", f"{name}.lock")


def lock_in_use(recipe: Recipe) -> Path:
    """The lock beside the recipe; or if there is none, the one that a batch made for the same values."""
    own = lock_path(recipe)
    if not recipe.params or own.exists() or not batch_folder(recipe.path).is_dir():
        return own
    template = Template(recipe.path, Path.cwd())
    anywhere = {name: text for name, text in recipe.params.items() if name != "row"}
    return next((lock for values in (recipe.params, anywhere) if (lock := batch_lock(template, values)).exists()), own)
