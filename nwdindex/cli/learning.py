"""What the commands that learn from distances share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any

from nwdindex.analysis.index import Index
from nwdindex.analysis.methods.base import Learned
from nwdindex.analysis.methods.registry import METHODS, Job
from nwdindex.analysis.repairs import Repairs
from nwdindex.analysis.scope import Operand
from nwdindex.cli import console, options, views
from nwdindex.errors import UsageError
from nwdindex.learn.pmi_ir import REACH, SCORES
from nwdindex.lists.files import read_terms

DEBIAN_WORDNET = "/usr/share/wordnet"


def add_method(parser: ArgumentParser, job: Job) -> None:
    """`--method`, `--unit` and `--n`, which `method_options` gathers."""
    parser.add_argument(
        "--method",
        type=str.lower,
        choices=list(METHODS),
        help="nwd: how often terms meet, as in the paper; profile: how alike their contexts are; "
        "context: the same without an SVD; blend: profile with nwd; lsa: latent semantic analysis "
        f"(default: {job.default}, or nwd with --unit or --n)",
    )
    options.add_unit(parser, None, "document for nwd, passage:200 for blend and lsa")
    options.add_n(parser)
    options.add_selection(parser)


def method_options(args: Namespace) -> dict[str, Any]:
    return {"method": args.method, "unit": args.unit, "n": args.n}


def add_score(parser: ArgumentParser) -> None:
    """PMI-IR's options, which `score_options` gathers."""
    parser.add_argument(
        "--score",
        type=str.lower,
        choices=SCORES,
        default=SCORES[0],
        help="near: terms meet within --reach positions (default); and: anywhere in a unit",
    )
    parser.add_argument(
        "--reach",
        metavar="K",
        type=options.at_least(1),
        default=REACH,
        help=f"the K of NEAR/K (default: {REACH})",
    )
    options.add_counting(parser)


def score_options(args: Namespace) -> dict[str, Any]:
    return {"score": args.score, "reach": args.reach, "unit": args.unit}


def add_wordnet(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--wordnet",
        metavar="FOLDER",
        default=DEBIAN_WORDNET,
        help=f"the folder with WordNet's data.noun and the like (default: {DEBIAN_WORDNET})",
    )


def checked(args: Namespace, index: Index, path: str, texts: Iterable[str]) -> list[Operand]:
    """The terms of a file, with a bad one blamed on that file."""
    with options.terms_from(path):
        terms = options.operands(args, texts)
        for term in terms:
            index.analyze(term)
    return terms


def terms_in(args: Namespace, index: Index, path: str) -> list[Operand]:
    return checked(args, index, path, read_terms(path, args.encoding, expressions=args.query))


def one_standard_input(*paths: str | None) -> None:
    if paths.count("-") > 1:
        raise UsageError("only one of the files can be standard input")


def show(args: Namespace, result: Learned, *footer: str) -> None:
    views.show(args, result, result.summary(), *footer)
    explain(result.repairs)


def explain(repairs: Repairs) -> None:
    for line in repairs.lines():
        console.note(line)
