"""``streamseg grid``."""

import click

from streamseg.cli import display


@click.command("grid")
@click.argument("path", metavar="STUDY.toml")
@click.option("-o", "--output", required=True, metavar="DIR", help="Where the results go.")
@click.option(
    "--data", metavar="DIR", help="Where the study's paths start; its own folder by default."
)
@click.option("--workers", type=int, metavar="N", help="Local processes; one a core by default.")
@click.option(
    "--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers instead."
)
@click.option(
    "--dry-run", "dry", is_flag=True, help="Check the study and list its cells; run nothing."
)
def command(
    path: str, output: str, data: str | None, workers: int | None, scheduler: str | None, dry: bool
) -> None:
    """Run a study: corpora × units × learners × protocols × seeds."""
    from streamseg.study import dry_run, executor_for, read_study, run_study

    study = read_study(path, data)
    if dry:
        rows = dry_run(study, output)
        waiting = sum(row["status"] != "done" for row in rows)
        display.print_table(display.filled(rows), [f"{len(rows):,} cells, {waiting:,} to run."])
        return
    with display.progress_bars(), executor_for(workers, scheduler) as executor:
        outcome = run_study(study, output, executor)
    display.print_table(display.filled(outcome.means()))
    for row in outcome.failed:
        place = ", ".join(
            str(row[key]) for key in ("corpus", "group", "unit", "learner") if row[key]
        )
        click.echo(f"Failed ({place}, seed {row['seed']}): {row['error']}", err=True)
    failed, skipped = len(outcome.failed), outcome.skipped
    ran = len(outcome.cells) - skipped - failed
    message = f"{ran:,} cells run, {skipped:,} skipped, {failed:,} failed; see {output}/summary.csv"
    if failed:
        raise click.ClickException(message)
    click.echo(message, err=True)
