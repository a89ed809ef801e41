"""The command line. Each command is a module here, and imports its library when it runs."""

import gc
import importlib
import io
import os
import sys
from typing import Any

import click

from streamseg.errors import StreamsegError
from streamseg.settings import GC_THRESHOLD
from streamseg.version import __version__

COMMANDS = (
    "demo",
    "run",
    "segment",
    "learners",
    "prep",
    "phonemize",
    "syllabify",
    "stats",
    "eval",
    "plot",
    "export",
    "lexicon",
    "probe",
    "report",
    "grid",
    "wordseg",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return importlib.import_module(f"streamseg.cli.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except BrokenPipeError:
            # The reader has had enough. Python flushes again at exit, so point that elsewhere.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            # A filter has then done its job. Any other command may have had more to write.
            ctx.exit(0 if ctx.invoked_subcommand in ("segment", "wordseg") else 141)
        except StreamsegError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from None
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="streamseg")
def main() -> None:
    """Streaming word segmentation for research on language acquisition."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    gc.set_threshold(*GC_THRESHOLD)
