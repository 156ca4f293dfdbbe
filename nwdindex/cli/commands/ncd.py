"""The normalized compression distance between every two files."""

from argparse import ArgumentParser, Namespace
from itertools import chain

from nwdindex.cli import console, options
from nwdindex.errors import UsageError
from nwdindex.learn.ncd import COMPRESSORS, ncd
from nwdindex.output.files import replacing
from nwdindex.output.formats import delimited_lines

EXAMPLE = """\
nwdindex ncd a.txt b.txt c.txt
nwdindex ncd genomes/* --compressor xz -o ncd.tsv && nwdindex cluster --distances ncd.tsv"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", help="any file, taken as bytes")
    parser.add_argument(
        "--compressor", choices=list(COMPRESSORS), default="zstd", help="(default: zstd)"
    )
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="also write the matrix as a .tsv file"
    )
    options.add_output(parser)


def run(args: Namespace) -> None:
    if args.output is not None and not args.output.lower().endswith(".tsv"):
        raise UsageError(f"{args.output}: the matrix file's name ends in .tsv")
    result = ncd(args.files, compressor=args.compressor)
    footer = f"NCD by {result.compressor}"
    console.report(args, result.to_dict(), result.header(), result.rows(), footer)
    if args.output is not None:
        with replacing(args.output) as stream:
            lines = delimited_lines(chain([result.header()], result.rows()))
            stream.writelines(line.encode() for line in lines)
