"""Choosing a command, and turning its failures into a message and an exit status."""

import argparse
import gc
import sys
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from nwdindex.cli import console, options
from nwdindex.errors import NwdIndexError, UsageError
from nwdindex.machine import limit_jobs
from nwdindex.version import __version__

GROUPS = {
    "Make an index": {
        "fetch": "download a Wikipedia dump",
        "build": "index a corpus",
        "add": "add sources to an index",
        "delete": "delete documents from an index",
        "concepts": "store a lexicon in an index, or list or remove its sets",
        "merge": "join indexes into one",
        "extract": "print the documents that build would index",
        "info": "describe an index",
        "verify": "check every byte of an index",
    },
    "Count and measure": {
        "serve": "explore an index in the browser, or ask it over HTTP",
        "count": "count terms, alone and together",
        "distance": "the distance between two or more terms",
        "pairs": "the distances of the pairs in a file",
        "matrix": "the distances between all the terms in a file",
        "neighbors": "the words nearest to a term",
        "network": "the network of the terms in a file, or of a set",
        "show": "the documents behind a count",
        "coherence": "score the topics of a topic model",
        "terms": "list the vocabulary",
    },
    "Study a corpus": {
        "frequency": "how often terms occur, over time or by any field",
        "concordance": "every hit of a term, in its context",
        "collocates": "the words that stand near a term",
        "keywords": "the words that mark out some documents",
        "phrases": "the commonest phrases, or those that fill a pattern",
    },
    "Learn from distances": {
        "cluster": "arrange terms in a quartet tree",
        "classify": "label terms from labelled examples",
        "match": "pair up the words of two languages",
        "analogy": "complete A : B :: C : ?, or rank pairs against a pair",
        "attributes": "the contexts that make two terms alike",
        "choose": "answer multiple-choice synonym questions",
        "orientation": "place terms between positive and negative anchors",
        "evaluate": "compare distances with human ratings",
        "wordnet": "run the WordNet category trial",
        "ncd": "the compression distances between files",
        "run": "run an experiment file",
    },
}
COMMANDS = [name for group in GROUPS.values() for name in group]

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
    name, *arguments = words
    command = import_module(f"nwdindex.cli.commands.{name}")
    parser = _Parser(f"nwdindex {name}", command.__doc__ or "", command.EXAMPLE)
    command.configure(parser)
    if name not in ("fetch", "info"):
        with suppress(argparse.ArgumentError):  # the commands that write have their own
            options.add_number(parser, "--jobs N", "cores to use (default: all)")
    # Options may stand between terms, which `parse_args` does not allow.
    args = parser.parse_intermixed_args(arguments)
    with limit_jobs(getattr(args, "jobs", None)):
        return command.run(args) or 0


def _explain(words: list[str]) -> NoReturn:
    """Answer a command line that does not start with a command."""
    listing = "\n\n".join(
        "\n".join([f"{title}:", *(f"  {name:<13}{purpose}" for name, purpose in group.items())])
        for title, group in GROUPS.items()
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
