"""Index a folder of corpora, and run every shipped experiment on it.

python benchmarks/reproduce.py CORPORA [OUTPUT] [--ratings FOLDER] [--check]

A corpus's language is told by how its name starts: en or simple, es, zh. An experiment whose
inputs are not there is skipped, and said to be.
"""

import argparse
import logging
import re
import sys
from pathlib import Path

import nwdindex
from nwdindex.commands.catalogue import DEBIAN_WORDNET
from nwdindex.experiments import schema

EXPERIMENTS = Path(__file__).parents[1] / "data" / "experiments"
PREFIXES = {"English": "en|simple", "Spanish": "es", "Chinese": "zh"}
LANGUAGES = {"chinese-names": ["Chinese"], "english-and-spanish": ["English", "Spanish"]}


def corpora_in(folder):
    """The files and folders of each language."""
    paths = sorted(folder.iterdir())
    return {
        language: [path for path in paths if re.match(rf"({prefix})(wiki|[\W_]|$)", path.name)]
        for language, prefix in PREFIXES.items()
    }


def missing_inputs(path, languages, corpora, args):
    missing = [f"{language} corpus" for language in languages if not corpora[language]]
    for step in schema.read_experiment(path).steps:
        if step.file and not (args.ratings / step.file).is_file():
            missing.append(f"{args.ratings / step.file} (see --ratings)")
        if step.kind.command.name == "wordnet" and not args.wordnet.is_dir():
            missing.append(f"{args.wordnet} (see --wordnet)")
    return missing


def reproduce(paths, args):
    """Return the number of experiments that ran, and of those that differ under --check."""
    corpora, indexes = corpora_in(args.corpora), {}
    ran = differing = 0
    for path in paths:
        languages = LANGUAGES.get(path.stem, ["English"])
        if missing := missing_inputs(path, languages, corpora, args):
            print(f"\n{path.stem}: skipped, there is no {', no '.join(missing)}")
            continue
        for language in languages:
            if language not in indexes:
                target = args.output / "indexes" / f"{language.lower()}.nwd"
                target.parent.mkdir(parents=True, exist_ok=True)
                print(f"\nIndexing {', '.join(map(str, corpora[language]))}", flush=True)
                indexes[language] = nwdindex.build(corpora[language], target, force=True)
        inputs = path, [indexes[language] for language in languages], args.output / path.stem
        options = {"data": args.ratings, "wordnet": args.wordnet}
        if args.check:
            differences = nwdindex.check_experiment(*inputs, **options)
            differing += bool(differences)
            lines = differences[:10] or ["the same"]
        else:
            lines = [
                f"{step['title']}, {found['label']}: {found['summary']}"
                for step in nwdindex.run_experiment(*inputs, **options)["steps"]
                for found in step["findings"]
            ]
        print(f"\n{inputs[2] / 'report.html'}", *lines, sep="\n  ", flush=True)
        ran += 1
    return ran, differing


def main():
    shipped = {path.stem: path for path in sorted(EXPERIMENTS.glob("*.toml"))}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpora", type=Path, metavar="CORPORA")
    parser.add_argument(
        "output", metavar="OUTPUT", nargs="?", type=Path, default=Path("out/reproduce")
    )
    parser.add_argument("--ratings", type=Path, help="the rated pairs (default: CORPORA/../eval)")
    parser.add_argument("--wordnet", type=Path, default=Path(DEBIAN_WORDNET))
    parser.add_argument("--only", nargs="+", choices=shipped, metavar="EXPERIMENT")
    parser.add_argument("--check", action="store_true", help="compare with the stored results")
    args = parser.parse_args()
    args.ratings = args.ratings or args.corpora.resolve().parent / "eval"
    logging.basicConfig(format="%(message)s")
    try:
        ran, differing = reproduce([shipped[name] for name in args.only or shipped], args)
    except (nwdindex.NwdIndexError, OSError) as error:
        sys.exit(f"reproduce: {error}")
    sys.exit(int(differing > 0 or ran == 0))


if __name__ == "__main__":
    main()
