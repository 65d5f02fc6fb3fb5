"""`demo`, `datasets`, `reproduce` and `report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from common.cli import options
from common.errors import InputError, require_names

if TYPE_CHECKING:
    from common.api.studying import Study
    from common.experiments.records import Record


@click.command()
@click.option("--out", type=options.PATH, default="results/demo", show_default=True)
@click.pass_obj
def demo(packages: tuple[str, ...], out: Path) -> None:
    """Run the whole job on a small generated dataset, offline."""
    from common.api import studying
    from common.api.library import Library
    from common.data.sources import GENERATED
    from common.experiments.papers import load_paper

    click.echo(
        "The demo's data is generated. Its figures say nothing about the papers.\n"
    )
    models = [model for name in packages for model in load_paper(name).demo]
    given = {"dataset": GENERATED, "model": models, "preset": ["paper", "tuned"]}
    show(study := studying.reproduce(packages, given | {"repeats": 1, "out": out}), {})
    shown = next(r for r in study.records if (r.task, r.preset) == ("topn", "tuned"))
    path = out / shown.outcome.model_file
    click.echo(f"\nRecommendations for user u0, from {path}:")
    click.echo(Library(packages).load(path).recommend("u0", 5).to_string(index=False))


@click.command()
@options.data_dir
@click.pass_obj
def datasets(packages: tuple[str, ...], data_dir: Path | None) -> None:
    """Show the datasets at hand, with their counts beside the papers'."""
    from common.data.overview import overview
    from common.experiments.facts import dataset_facts

    counts = {n: f.counts for p in packages for n, f in dataset_facts(p).items()}
    click.echo(overview(data_dir, counts).to_string(index=False))


@click.command()
@click.argument("paper")
@click.option("--experiment", multiple=True, help="Default: the main tables.")
@click.option("--dataset", multiple=True, help="A name, or your own file.")
@click.option(
    "--model",
    multiple=True,
    help="A name, or your own class as module:Class. Default: the table's models.",
)
@click.option("--preset", multiple=True, help="literal, paper (default) or tuned.")
@click.option("--variant", multiple=True, help="Steps of a sweep, by name.")
@click.option("--task", multiple=True, type=options.task, help="Default: both.")
@click.option("--repeats", type=int, default=5, show_default=True, help="Seeds.")
@options.settings
@options.protocol
@options.evaluation
@options.data
@click.option("--out", type=options.PATH, default="results", show_default=True)
@click.option("--jobs", type=click.IntRange(1, 512), default=1, help="Local processes.")
@options.threads
@click.option("--cluster", metavar="ADDRESS", help="A Dask scheduler to run on.")
@click.option("--dry-run", is_flag=True, help="List the runs that remain.")
@click.pass_obj
def reproduce(packages: tuple[str, ...], paper: str, **given: Any) -> None:
    """Rerun the experiments of PAPER: egci, sfrrg or all.

    Filters can be repeated. Finished runs are not redone.
    """
    require_names("paper", [paper], [*packages, "all"])
    from common.api import studying
    from common.experiments.runner import remaining

    chosen, given = packages if paper == "all" else (paper,), options.given_only(given)
    if not given["dry_run"]:
        show(studying.reproduce(chosen, given), given)
        return
    placements, errors = studying.planned(chosen, given)
    left = remaining(placements, given["out"])
    click.echo("".join(f"{placement}\n" for placement in left), nl=False)
    click.echo(f"{len(left)} of {len(placements)} runs remain.")
    _fail_with(errors)


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.option(
    "--beside", type=options.PATH, help="Another folder, whose figures to compare with."
)
def report(folder: Path, beside: Path | None) -> None:
    """Rebuild the report and results.csv from the records in DIR, without training."""
    from common.experiments.store import read_records
    from common.report.build import write_report

    def read(source: Path) -> list[Record]:
        if records := read_records(source):
            return records
        raise InputError(
            f"{source} has no records. Give a folder that `reproduce` wrote."
        )

    written = write_report(folder, read(folder), read(beside) if beside else ())
    click.echo(_listed(written))


def _listed(paths: list[Path]) -> str:
    return f"Wrote {', '.join(map(str, paths))}"


def show(study: Study, given: dict[str, Any]) -> None:
    """The command's own rows. Another protocol than the papers' shows all metrics."""
    from common.experiments.lines import lines_of
    from common.experiments.results import render, tabulate

    unusual = any(given.get(key) for key in ("k", "negatives", "split"))
    tables = render(tabulate(lines_of(study.records)), unusual)
    click.echo(f"{tables}\n\n{_listed(study.written)}".lstrip())
    _fail_with(study.errors)


def _fail_with(errors: list[str]) -> None:
    for error in errors[:-1]:
        click.echo(f"Error: {error}", err=True)
    if errors:
        raise InputError(errors[-1])
