"""The `tcc-keras` command."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence

from tcc_keras.commands import (
    add_characters,
    classify,
    compare,
    evaluate,
    export,
    fonts,
    harvest,
    preview,
    read,
    serve,
    train,
)
from tcc_keras.errors import InputError

# Each imports its heavy libraries only when it runs, so that `read` starts quickly.
COMMANDS = (
    read,
    evaluate,
    train,
    preview,
    fonts,
    add_characters,
    harvest,
    export,
    serve,
    compare,
    classify,
)
_EXTRAS = {serve.run: "serve", fonts.run: "fonts", add_characters.run: "fonts"}


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tcc-keras", description="Read Traditional Chinese signs in street photos."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in COMMANDS:
        name = module.__name__.rpartition(".")[2].replace("_", "-")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.configure(command)
        command.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    _log_to_stderr()
    options = build_parser().parse_args(arguments)
    try:
        return options.run(options) or 0
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit flushes again
        return 141
    except KeyboardInterrupt:
        return 130
    except (InputError, OSError) as error:
        message = str(error)
    except ModuleNotFoundError as error:
        extra = _EXTRAS.get(options.run, "train")
        message = f'{error.name} is not installed. In the checkout, run: pip install ".[{extra}]"'
    print(f"tcc-keras: {message}", file=sys.stderr)
    return 1


def _log_to_stderr() -> None:
    log = logging.getLogger("tcc_keras")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
