"""Gives every baseline the same search on validation rows, and records what wins.

It rewrites each package's `baselines/chosen.json`, and skips what is there already.
`--again` searches longer, around the settings that were chosen. `--searched` runs the
search for the paper's own model, and writes what the variant `searched` uses.
"""

import argparse
import json
import logging
import tempfile
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from common import quiet_keras  # noqa: F401
from common.api import Recipe
from common.data.sources import DataOptions, open_dataset
from common.experiments.declarations import SEARCHED
from common.experiments.plan import Request, plan
from common.files import atomic_path
from common.models.provenance import Origin
from common.papers import BASELINE, load_paper
from common.tuning import MINUTES_PER_TRIAL, MOST_TRIALS, searched_settings, tune

TRIALS = 4
TRIALS_AGAIN = MOST_TRIALS - TRIALS


def choose(cell, dataset, journal, again):
    settings = {}
    if not again:
        # Under another name, so that the first trial is the defaults.
        dataset = replace(dataset, name="")
        if "max_minutes" in cell.entry.model.config_class.model_fields:
            settings = {"max_minutes": MINUTES_PER_TRIAL}
    config = cell.entry.configure(BASELINE, dataset, cell.task, settings)
    origin = Origin(cell.entry.name, BASELINE, 0)
    recipe = Recipe(cell.entry, dataset, cell.task, config, origin)
    return tune(recipe, set(), TRIALS_AGAIN if again else TRIALS, journal, False)


def choose_searched(cell, dataset, journal, _again):
    config = cell.entry.configure(cell.preset, dataset, cell.task, {})
    origin = Origin(cell.entry.name, cell.preset, 0)
    recipe = Recipe(cell.entry, dataset, cell.task, config, origin)
    return searched_settings(recipe, cell.experiment.search.space, journal, False)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paper")
    parser.add_argument("--data-dir", type=Path)
    parser.add_argument("--dataset", action="append", default=[])
    parser.add_argument("--model", action="append", default=[])
    parser.add_argument("--task", action="append", default=[])
    parser.add_argument("--again", action="store_true")
    parser.add_argument("--searched", action="store_true")
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("common.tuning").setLevel(logging.INFO)
    paper = load_paper(options.paper)
    path = paper.published_file.parents[1] / "baselines" / "chosen.json"
    scratch = Path(tempfile.gettempdir(), "egci-sfrrg-choices")
    scratch.mkdir(exist_ok=True)
    variants = [SEARCHED] * options.searched
    request = Request(
        (), options.dataset, options.model, variants=variants, tasks=options.task
    )
    for cell in plan([paper], request):
        key = f"{cell.entry.name} {cell.task} {cell.source}"
        searched = cell.preset == BASELINE and cell.entry.model.config_class.search
        search = choose
        if cell.variant.name == SEARCHED:
            searched, search = True, choose_searched
            path = cell.experiment.search.chosen_file
        if not searched or (key in json.loads(path.read_text()) and not options.again):
            continue
        dataset = open_dataset(cell.source, DataOptions(options.data_dir))
        settings, figure = search(cell, dataset, scratch / key, options.again)
        print(f"{key}: {figure:.4f} with {settings}", flush=True)
        with FileLock(scratch / "lock"), atomic_path(path) as temporary:
            chosen = json.loads(path.read_text()) | {key: settings}
            lines = (
                f" {json.dumps(k)}: {json.dumps(chosen[k])}" for k in sorted(chosen)
            )
            temporary.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
