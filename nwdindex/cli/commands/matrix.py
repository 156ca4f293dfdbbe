"""The distance between every two terms of a file, as a table, an array or a heat map."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import get_args

from nwdindex.analysis.base import on_cluster
from nwdindex.analysis.export import FORMATS, matrix_lines, write_matrix
from nwdindex.analysis.index import Index
from nwdindex.analysis.matrix import BYTES_PER_LISTED_CELL, MatrixPlan, Order, labelled_rows
from nwdindex.analysis.scope import Operand, Scope
from nwdindex.cli import building, console, hints, options, views
from nwdindex.distance.measures import MEASURES
from nwdindex.errors import UsageError
from nwdindex.lists.files import read_terms
from nwdindex.machine import require_memory
from nwdindex.output.files import format_of

EXAMPLE = """\
nwdindex matrix wiki.nwd terms.txt
nwdindex matrix wiki.nwd terms.txt --unit passage:200 --order similarity -o nwd.png
nwdindex matrix wiki.nwd terms.txt --columns anchors.txt --counts -o counts.npy"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    options.add_file(parser, "one term a line")
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="write a .tsv, .csv, .npy, .png or .svg file"
    )
    parser.add_argument("--columns", metavar="FILE", help="other terms for the columns")
    parser.add_argument("--counts", action="store_true", help="give joint counts, not scores")
    parser.add_argument(
        "--order",
        choices=get_args(Order),
        default="given",
        help="similarity puts related terms side by side in a picture (default: given)",
    )
    options.add_counting(parser)
    options.add_n(parser)
    options.add_measure(parser)
    building.add_scheduler(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    if args.output is not None:
        _check_output(args)
    elif args.order != "given":
        raise UsageError("--order is for pictures: add -o with a .png or .svg file")
    with on_cluster(options.open_index(args), args.scheduler) as index:
        _answer(args, index)


def _answer(args: Namespace, index: Index) -> None:
    def read(path: str) -> list[Operand]:
        with options.terms_from(path):
            terms = options.operands(args, read_terms(path, args.encoding, expressions=args.query))
            for term in terms:  # so that a bad term is blamed on the right file
                index.analyze(term)
        return terms

    terms = read(args.file)
    columns = None if args.columns is None else read(args.columns)
    plan = MatrixPlan(Scope(index, args.unit, args.n), terms, columns, MEASURES[args.measure])
    height, width = plan.shape
    notes = [] if args.counts else plan.notes()
    if args.output is not None:
        write_matrix(plan, args.output, args.counts, args.order)
        console.note(f"wrote {args.output}: {height:,} × {width:,}, {plan.scope.caption}")
    if args.tsv:
        console.write(matrix_lines(plan, args.counts))
    elif args.json or args.output is None:
        size = BYTES_PER_LISTED_CELL * height * width
        require_memory(size, f"Printing a {height:,} × {width:,} matrix", "use -o or --tsv")
        matrix = replace(plan.whole(), notes=notes)
        named = matrix.labelled
        rows = labelled_rows(
            list(map(named, matrix.terms)), [matrix.counts if args.counts else matrix.values]
        )
        data = matrix.to_dict() if args.json else {}
        console.report(args, data, list(map(named, matrix.header())), rows, *views.closing(matrix))
        notes = []
    for note in notes:
        console.note(note)
    unknown = hints.absent(terms, plan.f) + hints.absent(columns or terms, plan.column_f)
    hints.explain_unknown(index, unknown)


def _check_output(args: Namespace) -> None:
    format_of(args.output, FORMATS, "a matrix file")
    if Path(args.output).resolve() in {Path(p).resolve() for p in (args.file, args.columns) if p}:
        raise UsageError(f"{args.output} holds the terms: write the matrix to another file")
