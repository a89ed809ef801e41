"""``streamseg report``."""

import click

from streamseg.cli import options


@click.command("report")
@options.result
@click.option("-o", "--output", default="report.html", show_default=True, metavar="FILE.html")
@options.partial
def command(result: str, output: str, partial: bool) -> None:
    """Write one HTML page about a run, which works offline."""
    from streamseg.plots import write_report
    from streamseg.results import read_results

    write_report(read_results(result, partial), output)
    click.echo(f"Wrote {output}", err=True)
