"""Choosing a command, and turning its failures into a message and an exit status."""

import argparse
import gc
import os
import sys
import textwrap
from collections.abc import Sequence
from typing import NoReturn

from nwdindex.cli import console
from nwdindex.commands.catalogue import COMMANDS, EVERYDAY, GROUPS
from nwdindex.errors import NwdIndexError, UsageError
from nwdindex.version import __version__

_EXAMPLE = """\
nwdindex build simplewiki.xml.bz2 -o wiki.nwd
nwdindex distance wiki.nwd horse rider
nwdindex distance --help"""


class _Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str, example: str, usage: str | None = None) -> None:
        super().__init__(
            prog=prog,
            usage=usage,
            description=description,
            epilog="example:\n" + textwrap.indent(example, "  "),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\nSee '{self.prog} --help'.")


def console_script() -> NoReturn:
    """`main`, in a process of its own, whose interpreter may therefore be tuned."""
    # Collections would keep walking through numba's many objects, and once more on the way out.
    gc.set_threshold(200_000)
    # Or OpenBLAS's idle threads would keep their cores busy, at the start and after each use.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    status = main()
    gc.freeze()
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. The status is 0 for success, 1 for bad data and 2 for bad usage."""
    try:
        with console.attached():
            return _dispatch(list(sys.argv[1:] if argv is None else argv))
    except SystemExit as stop:  # argparse, after --help or --version
        return int(stop.code or 0)
    except console.ReaderLeft:
        return 0
    except KeyboardInterrupt:
        console.note("nwdindex: interrupted")
        return 130
    except NwdIndexError as error:
        console.note(f"nwdindex: {error}")
        return 2 if isinstance(error, UsageError) else 1
    except MemoryError:
        console.note("nwdindex: out of memory")
        return 1
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        console.note(f"nwdindex: {place}{error.strerror or error}")
        return 1


def _dispatch(words: list[str]) -> int:
    if not words or words[0] not in COMMANDS:
        _explain(words)
    from nwdindex.cli import arguments, running

    command = COMMANDS[words[0]]
    description = command.for_the_shell(command.description)
    parser = _Parser(f"nwdindex {command.name}", description, command.example)
    return running.run(command, *arguments.parse(parser, command, words[1:]))


def _explain(words: list[str]) -> NoReturn:
    """Answer a command line that does not start with a command."""
    others = {t: [c.name for c in group if c.name not in EVERYDAY] for t, group in GROUPS.items()}
    listing = "\n\n".join(
        "\n".join([f"{title}:", *(f"  {name:<13}{COMMANDS[name].purpose}" for name in names)])
        for title, names in {"Everyday commands": EVERYDAY, **others}.items()
    )
    parser = _Parser(
        "nwdindex",
        f"Exact co-occurrence counts and the Normalized Web Distance from a corpus.\n\n{listing}",
        _EXAMPLE,
        usage="nwdindex COMMAND ...",
    )
    parser.add_argument("--version", action="version", version=f"nwdindex {__version__}")
    if not words:
        raise UsageError(f"name a command\n\n{parser.format_help().rstrip()}")
    if words[0] == "help":
        raise SystemExit(_dispatch([*(word for word in words[1:2] if word != "help"), "--help"]))
    parser.parse_known_args(words[:1])

    from difflib import get_close_matches

    close = get_close_matches(words[0], COMMANDS, n=1)
    parser.error(
        f"{words[0]!r} is not a command" + (f": did you mean {close[0]!r}?" if close else "")
    )
