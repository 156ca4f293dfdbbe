"""tantivy, with positions. As a program it builds an index:

python -m benchmarks.speed.tantivy_peer [--text] OUTPUT FILE...
"""

import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
import tantivy

from nwdindex.machine import cores

HEAP_BYTES = 1_500_000_000
MUST, SHOULD, MUST_NOT = tantivy.Occur.Must, tantivy.Occur.Should, tantivy.Occur.MustNot


def _write(path: Path, schema: tantivy.Schema, documents: Iterable[tantivy.Document]) -> None:
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir()
    writer = tantivy.Index(schema, str(path)).writer(HEAP_BYTES, cores())
    for document in documents:
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()


def _records(files: Iterable[Path]) -> Iterator[dict[str, str]]:
    for file in files:
        with file.open("rb") as lines:
            yield from map(msgspec.json.decode, lines)


def build(path: Path, files: Iterable[Path], text: bool) -> None:
    """What nwdindex keeps: the title and text indexed, and the id, title and maybe text stored."""
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("text", stored=text, index_option="position")
    schema.add_bytes_field("label", stored=True, indexed=False)

    def document(record: dict[str, str]) -> tantivy.Document:
        made = tantivy.Document()
        made.add_text("text", record.get("title", ""))
        made.add_text("text", record["text"])
        made.add_bytes("label", f"{record['id']} {record.get('title', '')}".encode())
        return made

    _write(path, schema.build(), (document(r) for r in _records(files) if r["text"]))


def build_from_tokens(path: Path, files: Iterable[Path]) -> None:
    """From text that is already tokens, a paragraph to a value: then both sides count alike."""
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("text", tokenizer_name="whitespace", index_option="position")
    paragraphs = (record["text"].split("\n\n") for record in _records(files))
    _write(path, schema.build(), (tantivy.Document(text=values) for values in paragraphs))


class Counter:
    """Queries are built from terms, which is quicker than tantivy's query parser."""

    def __init__(self, path: Path) -> None:
        index = tantivy.Index.open(str(path))
        self.path = path
        self.searcher, self._schema = index.searcher(), index.schema

    def _word(self, word: str) -> tantivy.Query:
        return tantivy.Query.term_query(self._schema, "text", word, "basic")

    def _phrase(self, words: list[str], slop: int = 0) -> tantivy.Query:
        return tantivy.Query.phrase_query(self._schema, "text", words, slop)

    def _count(self, query: tantivy.Query) -> int:
        return self.searcher.search(query, 1).count

    def _joined(self, clauses: list[tuple[tantivy.Occur, tantivy.Query]]) -> int:
        return self._count(tantivy.Query.boolean_query(clauses))

    def all_of(self, *words: str) -> int:
        return self._joined([(MUST, self._word(word)) for word in words])

    def any_of(self, *words: str) -> int:
        return self._joined([(SHOULD, self._word(word)) for word in words])

    def first_not_last(self, *words: str) -> int:
        return self._joined([(MUST, self._word(words[0])), (MUST_NOT, self._word(words[-1]))])

    def phrase(self, phrase: str) -> int:
        return self._count(self._phrase(phrase.split()))

    def phrase_and(self, phrase: str, word: str) -> int:
        return self._joined([(MUST, self._phrase(phrase.split())), (MUST, self._word(word))])

    def any_phrase(self, phrases: Iterable[list[str]]) -> tuple[tantivy.Query, int]:
        """A query for any of some words and phrases, and its count."""
        distinct = map(list, set(map(tuple, phrases)))
        parts = [self._phrase(words) if words[1:] else self._word(words[0]) for words in distinct]
        query = tantivy.Query.boolean_query([(SHOULD, p) for p in parts]) if parts[1:] else parts[0]
        return query, self._count(query)

    def both(self, first: tantivy.Query, second: tantivy.Query) -> int:
        return self._joined([(MUST, first), (MUST, second)])

    def sloppy(self, first: str, second: str, slop: int) -> int:
        return self._count(self._phrase([first, second], slop))

    def prefix(self, prefix: str) -> int:
        # An automaton of no edits is built faster than a regular expression's.
        return self._count(
            tantivy.Query.fuzzy_term_query(self._schema, "text", prefix, 0, prefix=True)
        )


if __name__ == "__main__":
    output, *sources = (Path(argument) for argument in sys.argv[1:] if argument != "--text")
    build(output, sources, "--text" in sys.argv)
