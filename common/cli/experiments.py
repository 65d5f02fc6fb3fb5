"""`demo`, `datasets`, `reproduce` and `report`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from common.cli import options
from common.errors import InputError, require_names

if TYPE_CHECKING:
    from common.experiments.plan import Request
    from common.experiments.records import Record


@click.command()
@click.option("--out", type=options.PATH, default="results/demo", show_default=True)
@click.pass_obj
def demo(packages: tuple[str, ...], out: Path) -> None:
    """Run the whole job on a small generated dataset, offline."""
    from common.api import Library
    from common.data.sources import GENERATED
    from common.experiments.papers import load_paper
    from common.experiments.plan import Request

    click.echo(
        "The demo's data is generated. Its figures say nothing about the papers.\n"
    )
    models = [model for name in packages for model in load_paper(name).demo]
    request = Request((), [GENERATED], models, ["paper", "tuned"], repeats=1)
    records = _reproduce(packages, request, out)
    shown = next(r for r in records if (r.task, r.preset) == ("topn", "tuned"))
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
@click.option(
    "--experiment", "experiments", multiple=True, help="Default: the main tables."
)
@click.option("--dataset", "sources", multiple=True, help="A name, or your own file.")
@click.option("--model", "models", multiple=True, help="Default: the table's models.")
@click.option(
    "--preset", "presets", multiple=True, help="literal, paper (default), tuned."
)
@click.option("--variant", "variants", multiple=True, help="Steps of a sweep, by name.")
@click.option("--task", "tasks", multiple=True, type=click.Choice(["rating", "topn"]))
@click.option("--repeats", type=click.IntRange(1, 1000), default=5, show_default=True)
@options.settings
@options.data_dir
@options.items
@options.columns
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
    from common.experiments.plan import Request

    require_names("paper", [paper], [*packages, "all"])
    request = Request(
        given["experiments"],
        given["sources"],
        [name.lower() for name in given["models"]],
        given["presets"],
        given["repeats"],
        given["settings"],
        given["config"],
        options.data_options(given),
        given["variants"],
        given["tasks"],
    )
    chosen = packages if paper == "all" else (paper,)
    _reproduce(
        chosen, request, *(given[k] for k in ("out", "jobs", "cluster", "dry_run"))
    )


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


def _reproduce(
    packages: tuple[str, ...],
    request: Request,
    out: Path,
    jobs: int = 1,
    cluster: str | None = None,
    dry_run: bool = False,
) -> list[Record]:
    from filelock import FileLock

    from common.experiments import runner, workers
    from common.experiments.lines import lines_of
    from common.experiments.papers import load_paper
    from common.experiments.plan import plan
    from common.experiments.results import render, tabulate
    from common.experiments.store import read_records
    from common.files import check_output
    from common.report.build import write_report

    cells = plan([load_paper(name) for name in packages], request)
    placements, errors = runner.place(cells, request.repeats, request.data)
    records: list[Record] = []
    if dry_run:
        done = runner.finished_outcomes(out)
        left = [p for p in placements if p.job.key not in done]
        click.echo("".join(f"{placement}\n" for placement in left), nl=False)
        click.echo(f"{len(left)} of {len(placements)} runs remain.")
    else:
        check_output(out / "results.csv", (".csv",), request.datasets)
        dispatch = workers.run_here
        if cluster:
            dispatch = partial(workers.run_on_cluster, address=cluster)
        elif jobs > 1:
            dispatch = partial(workers.run_in_processes, count=jobs)
        progress = dispatch is workers.run_here
        try:
            records, failed = runner.run_all(
                placements, out.resolve(), dispatch, progress
            )
        finally:
            with FileLock(out / ".locks" / "results"):
                written = write_report(out, read_records(out))
        shown = render(tabulate(lines_of(records)))
        click.echo(f"{shown}\n\n{_listed(written)}".lstrip())
        errors += failed
    for error in errors[:-1]:
        click.echo(f"Error: {error}", err=True)
    if errors:
        raise InputError(errors[-1])
    return records
