"""The command line: arguments and printing only. Each command is ``command`` in the module of its name."""

import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import click

from fastcoref._version import __version__
from fastcoref.core.errors import FastcorefError, UsageError
from fastcoref.core.urls import without_secrets
from fastcoref.output.safe import one_line

COMMANDS = ("resolve", "characters", "entities", "batch", "serve", "train", "score", "convert", "info")

_FAILED, _BAD_USAGE = 1, 2
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # what a shell reports for SIGINT and SIGPIPE


class _LazyGroup(click.Group):
    """Imports only the command that runs, so that ``resolve`` never pays for ``train``."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["arguments"] = list(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command, and turn each fault that a user can cause into one line and an exit status."""
        arguments = ctx.meta["arguments"]
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: tell(f"warning: {message}")
                outcome = super().invoke(ctx)
            sys.stdout.flush()  # a full disk or a closed pipe must show here, not at exit
            return outcome
        except BrokenPipeError:  # the reader has all it wants, as with `| head`
            _drop_pending_output()
            ctx.exit(_PIPE_CLOSED)
        except KeyboardInterrupt:
            tell("interrupted")
            ctx.exit(_INTERRUPTED)
        except click.ClickException as error:  # click quotes the arguments that it refuses
            vars(error)["message"] = _without_secrets(error.message, arguments)
            raise
        except FastcorefError as error:
            tell(f"error: {error}")
            ctx.exit(_BAD_USAGE if isinstance(error, UsageError) else _FAILED)
        except MemoryError:
            tell("error: out of memory; split the largest document, or free some memory")
            ctx.exit(_FAILED)
        except OSError as error:
            tell(
                f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error.strerror or error}"
            )
            try:
                sys.stdout.flush()
            except OSError:
                _drop_pending_output()
            ctx.exit(_FAILED)


@click.group("fastcoref", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="fastcoref")
def cli() -> None:
    """Fast coreference resolution on a CPU.

    Start with: fastcoref resolve story.txt
    """


def tell(message: str) -> None:
    """One line on stderr. Messages quote files, so control characters are shown, not obeyed."""
    click.echo(f"fastcoref: {one_line(message)}", err=True)


def _without_secrets(message: str, arguments: Sequence[str]) -> str:
    for argument in sorted(arguments, key=len, reverse=True):
        value = argument.partition("=")[2] if argument.startswith("--") else argument
        for spelling in (value, repr(value)[1:-1]) if without_secrets(value) != value else ():
            message = message.replace(spelling, without_secrets(value))
    return message


def _drop_pending_output() -> None:
    """Python flushes stdout again at exit, and would report the same fault a second time."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(args: Sequence[str] | None = None) -> None:
    """Run a command line and exit with its status."""
    for name, mode in (("stdin", "r"), ("stdout", "w")):
        if getattr(sys, name) is None:  # closed by whoever started us, as some schedulers do
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115 (open until exit)
    try:
        cli.main(args, prog_name="fastcoref", windows_expand_args=False)  # inputs expand their own globs
    except UsageError as error:  # --help imports every command, and importing the kernels checks FASTCOREF_SIMD
        tell(f"error: {error}")
        sys.exit(_BAD_USAGE)
