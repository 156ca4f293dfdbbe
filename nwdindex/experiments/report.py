"""report.html: one file, with no script and nothing to fetch."""

import base64
import hashlib
import re
from collections.abc import Iterator
from typing import Any

from nwdindex.analysis.result import selection_caption
from nwdindex.experiments.findings import Exhibit, Finding, Listing, Picture, Tabulation
from nwdindex.experiments.methods_section import methods_paragraph
from nwdindex.experiments.schema import Experiment
from nwdindex.output.markup import element, escaped, table

_MOST_OPEN_ROWS = 25
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff;
  max-width: 72rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h2 { margin-top: 3rem; border-bottom: 2px solid #1c1c1c }
h3 { margin: 2rem 0 0 }
p { max-width: 48rem; margin: .5rem 0 }
.paper { border-left: 4px solid #2c7fb8; background: #f1f7fb; padding: .4rem .8rem }
.note, summary { color: #555; font-size: .9rem }
.pictures { display: flex; flex-wrap: wrap; gap: 1.5rem; align-items: center }
figure { margin: .5rem 0; flex: 1 1 24rem }
img { max-width: 100% }
details { margin: .6rem 0; overflow-x: auto }
summary { cursor: pointer }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #ddd; text-align: left;
  vertical-align: top }
pre { line-height: 1.15; font-family: "DejaVu Sans Mono", monospace }
"""


def overview(results: dict[str, Any]) -> list[list[str]]:
    return [
        [step["title"], entry["label"], entry["summary"]]
        for step in results["steps"]
        for entry in step["findings"]
    ]


def report(
    experiment: Experiment,
    results: dict[str, Any],
    findings: list[list[Finding]],
    drawn: bool = True,
) -> str:
    parts = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        element("title", results["title"]),
        f"<style>{_STYLE}</style>",
        element("h1", results["title"]),
        *(element("p", text) for text in experiment.about.split("\n\n") if text.strip()),
        _exhibit(Tabulation("Summary", ["step", "method", "result"], overview(results))),
    ]
    for step, asked, found in zip(results["steps"], experiment.steps, findings, strict=True):
        parts.append(element("h2", step["title"]))
        if step["selection"]:
            parts.append(element("p", f"In {selection_caption(step['selection'])}", 'class="note"'))
        if asked.paper:
            parts.append(element("p", f"Published: {asked.paper}", 'class="paper"'))
        for entry, finding in zip(step["findings"], found, strict=True):
            parts += [element("h3", entry["label"]), *_finding(finding, drawn)]
    parts += [element("h2", "Inputs"), _exhibit(Tabulation("Provenance", [], _inputs(results)))]
    parts += [element("h2", "For a methods section"), element("p", methods_paragraph(results))]
    return "\n".join([*parts, "</html>\n"])


def without_pictures(page: str) -> str:
    """What `report` gives if nothing is `drawn`."""
    return re.sub(r'(?m)^<div class="pictures">.*\n', "", page)


def checksum(page: str) -> str:
    return hashlib.sha256(page.encode()).hexdigest()


def _finding(finding: Finding, drawn: bool) -> Iterator[str]:
    yield element("p", finding.summary)
    yield from (element("p", note, 'class="note"') for note in finding.notes)
    if drawn and (pictures := [shown for shown in finding.exhibits if isinstance(shown, Picture)]):
        yield f'<div class="pictures">{"".join(map(_exhibit, pictures))}</div>'
    yield from (_exhibit(shown) for shown in finding.exhibits if not isinstance(shown, Picture))


def _inputs(results: dict[str, Any]) -> Iterator[list[str]]:
    for index in results["indexes"]:
        size = f"{index['documents']:,} documents, {index['tokens']:,} tokens"
        yield ["index", f"{size}, fingerprint {index['fingerprint']}"]
        if index["selection"]:
            yield ["sub-corpus", selection_caption(index["selection"])]
    yield from ([name, f"SHA-256 {digest}"] for name, digest in results["files"].items())
    yield ["seed", str(results["seed"])]
    yield ["versions", ", ".join(map(" ".join, results["versions"].items()))]
    yield ["counts", "in results.json"]


def _exhibit(exhibit: Exhibit) -> str:
    if isinstance(exhibit, Picture):
        # As an image an SVG cannot run or restyle anything, and its ids cannot clash.
        source = "data:image/svg+xml;base64," + base64.b64encode(exhibit.draw()).decode()
        return f'<figure><img alt="{escaped(exhibit.caption)}" src="{source}"></figure>'
    caption = element("summary", exhibit.caption)
    if isinstance(exhibit, Listing):
        lines = "\n".join(map(escaped, exhibit.text.split("\n")))
        return f"<details>{caption}<pre>{lines}</pre></details>"
    rows = list(exhibit.rows)
    state = " open" if len(rows) <= _MOST_OPEN_ROWS else ""
    return f"<details{state}>{caption}{table(exhibit.header, rows)}</details>"
