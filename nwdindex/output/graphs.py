"""Networks as GEXF and GraphML, written a block of edges at a time."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from html import escape
from typing import Any, NamedTuple

from nwdindex.output.formats import Columns, joined
from nwdindex.output.text import printable

_XML_NUMBERS = {"inf": "INF", "-inf": "-INF", "nan": "NaN"}
_OF_NODES = ("x", "y", "x_label", "y_label")
_PROLOGUE = '<?xml version="1.0" encoding="UTF-8"?>\n'


class Graph(NamedTuple):
    nodes: Columns
    """`term`, `label` and any attributes."""
    edges: Iterable[Columns]
    """Blocks of `x`, `y`, `fxy` and any attributes. `fxy` is the weight, too."""
    directed: bool
    description: str

    @property
    def kind(self) -> str:
        return "directed" if self.directed else "undirected"


def gexf_lines(graph: Graph) -> Iterator[str]:
    """Version 1.2, which Gephi, Cytoscape and networkx all read."""
    edge_types, blocks = _peeked(graph.edges)
    node_types = _types(graph.nodes, "term", "label")
    yield (
        f'{_PROLOGUE}<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'
        f"<meta><creator>nwdindex</creator><description>{_text(graph.description)}</description>"
        f'</meta>\n<graph mode="static" defaultedgetype="{graph.kind}">\n'
    )
    for owner, types in (("node", node_types), ("edge", edge_types)):
        listed = (f'<attribute id="{n}" title="{n}" type="{t}"/>' for n, t in types.items())
        yield f'<attributes class="{owner}">{"".join(listed)}</attributes>\n'

    def values(types: dict[str, str]) -> str:
        listed = "".join(f'<attvalue for="{name}" value="{{{name}}}"/>' for name in types)
        return listed and f"<attvalues>{listed}</attvalues>"

    yield "<nodes>\n"
    node = f'<node id="{{term}}" label="{{label}}">{values(node_types)}</node>\n'
    yield from _filled(node, [graph.nodes])
    yield "</nodes>\n<edges>\n"
    # Gephi merges the edges of one pair, unless their kinds differ.
    ends = 'source="{x}" target="{y}" weight="{fxy}"' + ' kind="{group}"' * ("group" in edge_types)
    yield from _filled(f'<edge id="{{id}}" {ends}>{values(edge_types)}</edge>\n', blocks)
    yield "</edges>\n</graph>\n</gexf>\n"


def graphml_lines(graph: Graph) -> Iterator[str]:
    edge_types, blocks = _peeked(graph.edges)
    node_types = _types(graph.nodes, "term")
    yield f'{_PROLOGUE}<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for owner, types in (
        ("graph", {"description": "string"}),
        ("node", node_types),
        ("edge", {"weight": "double", **edge_types}),
    ):
        for name, kind in types.items():
            yield f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n'

    def values(types: dict[str, str]) -> str:
        return "".join(f'<data key="{name}">{{{name}}}</data>' for name in types)

    yield f'<graph edgedefault="{graph.kind}">\n'
    yield f'<data key="description">{_text(graph.description)}</data>\n'
    yield from _filled(f'<node id="{{term}}">{values(node_types)}</node>\n', [graph.nodes])
    edge = '<edge source="{x}" target="{y}"><data key="weight">{fxy}</data>'
    yield from _filled(f"{edge}{values(edge_types)}</edge>\n", blocks)
    yield "</graph>\n</graphml>\n"


WRITERS: dict[str, Callable[[Graph], Iterator[str]]] = {
    "gexf": gexf_lines,
    "graphml": graphml_lines,
}


def _peeked(edges: Iterable[Columns]) -> tuple[dict[str, str], Iterable[Columns]]:
    blocks = iter(edges)
    first = next(blocks, None)
    return (_types(first, *_OF_NODES), itertools.chain([first], blocks)) if first else ({}, ())


def _types(columns: Columns, *skipped: str) -> dict[str, str]:
    return {name: _type(cells) for name, cells in columns.items() if name not in skipped}


def _type(cells: Any) -> str:
    return {"i": "long", "f": "double"}[cells.dtype.kind] if hasattr(cells, "dtype") else "string"


def _filled(template: str, blocks: Iterable[Columns]) -> Iterator[str]:
    """The template for each row, with its cells and a running `id` in the places so named."""
    ids = itertools.count()
    for block in blocks:
        used = {name: _spelt(cells) for name, cells in block.items() if f"{{{name}}}" in template}
        numbered = template.format_map({n: f"{{{at}}}" for at, n in enumerate([*used, "id"])})
        yield "".join(map(numbered.format, *used.values(), ids))


def _spelt(cells: Any) -> Iterable[object]:
    if _type(cells) == "string":
        texts = [joined(cell) if isinstance(cell, list) else cell for cell in cells]
        return map({text: _text(text) for text in set(texts)}.__getitem__, texts)
    spelt = list(map(repr, cells.tolist()))
    return map(_XML_NUMBERS.get, spelt, spelt)


def _text(text: str) -> str:
    return escape(printable(text))
