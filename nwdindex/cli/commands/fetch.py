"""Download a wiki's dump from Wikimedia and verify its checksums. A broken download resumes."""

from argparse import ArgumentParser, Namespace

from tqdm import tqdm

from nwdindex.cli import console, options
from nwdindex.dumps.mirror import fetch

EXAMPLE = """\
nwdindex fetch simplewiki -o dumps
nwdindex build dumps -o wiki.nwd"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("wiki", metavar="WIKI", help="such as simplewiki, enwiki or dewikisource")
    parser.add_argument(
        "-o", "--output", metavar="FOLDER", default=".", help="where to save (default: here)"
    )
    parser.add_argument("--date", metavar="D", help="the dump's date (default: the newest)")
    parser.add_argument("--mirror", metavar="URL", help="download from this mirror")
    parser.add_argument(
        "--contact", metavar="ADDRESS", help="your mail address or URL, which Wikimedia asks for"
    )
    options.add_output(parser)


def run(args: Namespace) -> None:
    with tqdm(unit="B", unit_scale=True, disable=not console.interactive()) as bar:

        def advance(done: int, total: int | None) -> None:
            bar.total = total
            bar.update(done - bar.n)

        paths = fetch(
            args.wiki,
            args.output,
            date=args.date,
            mirror=args.mirror,
            contact=args.contact,
            progress=advance,
        )
    rows = [[str(path), path.stat().st_size] for path in paths]
    console.report(args, {"files": [name for name, _ in rows]}, ["file", "bytes"], rows)
