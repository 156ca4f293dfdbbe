"""Time nwdindex beside its peers. Fails if answers differ, never because of a ratio.

DATA holds text/, tagged/, dumps/ and eval/, as docs/performance.md lists them.
"""

import argparse
import json
from dataclasses import asdict
from functools import partial
from pathlib import Path

from benchmarks.speed import (
    analyses,
    builds,
    bulk,
    chance,
    dense_kernel,
    expressions,
    fields,
    layers,
    links,
    network,
    outputs,
    profiles,
    pubmed,
    queries,
    report,
    scale,
    serving,
    sets,
    study,
    tenfold,
    typed,
    wide,
)
from benchmarks.speed.corpora import Corpora
from benchmarks.speed.timing import SLOW_SECONDS, Row, Timer

BUILDING, REAL, LARGE = "Building", "Counting on the real corpus", "On the generated corpus"
WIDE = "On inputs that nothing was tuned to, in CPU seconds"
TAGGED = "Token patterns in a tagged corpus"
SCALE = "At the size of Wikipedia and beyond, on generated text"
GROUPS = {
    "dumps": (BUILDING, builds.dumps),
    "jsonl": (BUILDING, builds.json_lines),
    "web": (BUILDING, builds.web_text),
    "links": (BUILDING, links.links),
    "pubmed": (BUILDING, pubmed.pubmed),
    "compile": (BUILDING, builds.first_run),
    "expressions": (REAL, partial(expressions.expressions, large=False)),
    "typed": (REAL, partial(typed.typed, large=False)),
    "long-phrases": (REAL, bulk.long_phrases),
    "facts": (REAL, bulk.facts),
    "listed-phrases": (REAL, bulk.listed_phrases),
    "tenfold": (REAL, tenfold.tenfold),
    "queries": (REAL, partial(queries.counting, large=False)),
    "analyses": (REAL, analyses.analyses),
    "chance": (REAL, chance.chance_levels),
    "sets": (REAL, sets.sets),
    "network": (REAL, network.nearest_headings),
    "profiles": (REAL, profiles.profiles),
    "first-neighbors": (REAL, profiles.first_neighbors),
    "outputs": (REAL, outputs.outputs),
    "serving": (REAL, serving.serving),
    "quanteda": (REAL, study.beside_quanteda),
    "groups": (REAL, study.many_groups),
    "kernel": (REAL, dense_kernel.dense_kernel),
    "patterns": (TAGGED, partial(layers.beside_cqp, copies=1)),
    "large-patterns": (TAGGED, partial(layers.beside_cqp, copies=20)),
    "large-expressions": (LARGE, partial(expressions.expressions, large=True)),
    "large-typed": (LARGE, partial(typed.typed, large=True)),
    "large": (LARGE, partial(queries.counting, large=True)),
    "large-study": (LARGE, study.on_the_generated),
    "fields": (LARGE, fields.fields),
    "many-links": (LARGE, fields.many_links),
    "scale": (SCALE, scale.questions),
    "scale-long": (SCALE, scale.long_questions),
    "scale-cold": (SCALE, scale.cold),
    "scale-huge": (SCALE, scale.huge),
    "scale-wiki": (SCALE, scale.wiki),
    "growth": (LARGE, builds.growth),
    "wide": (WIDE, wide.builds),
    "wide-questions": (WIDE, wide.questions),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--work", type=Path, default=Path("out/bench"), help="needs about 75 GB")
    parser.add_argument("--only", nargs="*", choices=GROUPS, default=list(GROUPS))
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--dump-mb", type=int, default=300, help="compressed size of the dumps")
    parser.add_argument("--web-mb", type=int, default=3200, help="size of the generated JSON Lines")
    parser.add_argument(
        "--share",
        type=int,
        default=1,
        metavar="N",
        help="time the peers of `dumps` and `web` on an Nth of the input, and scale",
    )
    parser.add_argument(
        "--hurry", action="store_true", help=f"time only once what takes over {SLOW_SECONDS} s"
    )
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    corpora = Corpora(args.data, args.work.resolve(), args.dump_mb * 10**6)
    groups = GROUPS | {
        "dumps": (BUILDING, partial(builds.dumps, share=args.share)),
        "web": (BUILDING, partial(builds.web_text, megabytes=args.web_mb, share=args.share)),
    }
    titled: dict[str, list[Row]] = {}
    for name, (title, measure) in groups.items():
        saved = args.work / f"{name}.json"
        if name in args.only:
            print(f"== {name}", flush=True)
            rows = measure(corpora, Timer(args.runs, patient=not args.hurry))
            saved.write_text(json.dumps([asdict(row) for row in rows]))
        if saved.exists():
            titled.setdefault(title, []).extend(Row(**row) for row in json.loads(saved.read_text()))
    (args.work / "performance.md").write_text(report.markdown(titled, aims=False), "utf-8")
    report.plot(titled, args.work / "performance.png")
    print(report.markdown(titled, aims=True))


if __name__ == "__main__":
    main()
