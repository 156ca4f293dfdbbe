"""The table of parameters: what each name in a command's signature takes, and what it means.

A row serves every command that has a parameter of that name. A command that gives a name another
meaning has a row of its own, in `commands/catalogue.py`.
"""

from typing import Any, Literal, NamedTuple

Kind = Literal[
    # plain values
    "switch", "whole", "number", "text", "line", "choice", "total", "size",
    "fields", "names", "integers", "columns",
    # terms, which the reader of terms reads
    "term", "terms",
    # lists of them, for which the shell takes a file
    "term list", "pairs", "rated", "topics", "examples", "synonyms", "analogies",
    "among", "stop words",
    # documents
    "expression", "conditions", "groups",
    # an index: narrowed by the options of `SCOPE`, whole, or not opened at all
    "index", "whole index", "index path",
    # what only this machine's own user may give, and what no user gives
    "encoding", "local", "locals", "python",
]  # fmt: skip


class Parameter(NamedTuple):
    kind: Kind
    metavar: str
    help: str
    """It names another parameter in backticks, and `{}` stands for the `choices`."""
    flag: str | None = None
    """By default the name with hyphens, or an operand if it is required. "" is an operand too."""
    least: int = 1
    choices: str = ""
    """Where a collection of names is, as `module:NAME`. It is imported only to print the help."""
    checked_by: str = ""
    """A function, as `module:name`, that refuses a bad value before any file is read."""
    default: Any = ...
    """Stands in for a default that the signature lacks."""

    def but(self, **changes: Any) -> "Parameter":
        return self._replace(**changes)

    @property
    def meaning(self) -> str:
        from pkgutil import resolve_name

        names = ", ".join(resolve_name(self.choices)) if self.choices else "{}"
        return self.help.replace("{}", names)


def switch(help: str) -> Parameter:
    return Parameter("switch", "", help)


def whole(metavar: str, help: str, least: int = 1) -> Parameter:
    return Parameter("whole", metavar, help, least=least)


P = Parameter

SCOPE = {
    "within": P(
        "expression", "EXPRESSION", "count only in the documents that match this expression"
    ),
    "where": P(
        "conditions",
        "FIELD=VALUES",
        "count only in the documents with such a kept field: year=2020, year=2019,2020 or "
        "year=2000..2010",
    ),
    "group": P(
        "groups",
        "FIELD[:STEP]=VALUE",
        "count only in one of the groups that --by makes, such as year:10=1990",
    ),
    "layer": P(
        "text", "NAME", "read terms and list words in a layer of a tagged corpus, such as lemma"
    ),
    "inflections": switch("let each word of a term stand for all the words with its lemma"),
    "language": P(
        "text",
        "NAME",
        "the language of those lemmas and of profiles, or none; for two indexes, one or two with a "
        "comma between (default: told from the text)",
    ),
}
"""What every question to an index takes, beyond its signature. `commands.reading` applies them."""

PARAMETERS = SCOPE | {
    # How terms and files are read
    "query": switch('read terms as expressions: AND, OR, NOT, NEAR/K, "a phrase", prefix*, ( )'),
    "cql": switch('read terms as token patterns, such as [pos="JJ.*"] [lemma="economy"]'),
    "encoding": P("encoding", "NAME", "the encoding of the input files (default: detected)"),
    # What is asked about
    "index": P("index", "INDEX", "a folder that nwdindex build made"),
    "term": P("term", "TERM", "a word or a phrase"),
    "terms": P("terms", "TERM", "a word or a phrase"),
    "among": P(
        "among",
        "SET|FILE",
        "in place of all words, take the members of a set of tags or concepts, some terms, or the "
        'words that fit a bracket such as [upos="NOUN"]',
    ),
    "by": P(
        "fields",
        "FIELD[:STEP]",
        "answer for each value of a kept field, or each step as in year:10 or date:month; "
        "two fields may be given",
    ),
    "parts": P(
        "text",
        "FIELD[:STEP]",
        "take range and dp over the values of a kept field (default: over documents)",
    ),
    # How it is counted and scored
    "unit": P(
        "text",
        "UNIT",
        "what is counted: document, paragraph, line, sentence, passage:K or window:K",
    ),
    "n": P(
        "total",
        "N",
        "N in the formulas: a number, or postings for the sum of f over all tokens "
        "(default: the number of units)",
    ),
    "measure": P("choice", "M", "one of {}", choices="nwdindex.distance.measures:MEASURES"),
    "method": P(
        "choice",
        "METHOD",
        "nwd: how often terms meet; profile: how alike their contexts are; blend: both; "
        "context: profile without an SVD; lsa: latent semantic analysis",
    ),
    "interval": switch("add a confidence interval, from resampled documents"),
    "level": P("number", "P", "the confidence level of that interval"),
    "smooth": whole("K", "also pool the counts of each step with those of K steps either side", 0),
    "seed": whole("S", "fixes every random choice", 0),
    "score": P("choice", "SCORE", "near: terms meet within `reach`; and: anywhere in a unit"),
    "reach": whole("K", "the K of NEAR/K"),
    # What is listed
    "top": whole("K", "how many to list"),
    "all": switch("list all, and not only the top"),
    "min_count": whole("C", "leave out those with a lower count"),
    "fdr": P("number", "Q", "keep those whose q is at most this false-discovery rate"),
    "evidence": whole("K", "list the ids of the first K documents behind each row", 0),
    "stop_words": P(
        "stop words", "LIST", "leave out the stop words of a language, such as english, or your own"
    ),
    # How sources are read: the fields of `corpus.model.ReadOptions`
    "sources": P("locals", "SOURCE", "a file, an archive, a folder, or - for standard input"),
    "format": P(
        "local",
        "F",
        "a layout's FILE.toml, or one of {} (default: recognised)",
        choices="nwdindex.corpus.formats:FORMATS",
    ),
    "text_field": P("text", "NAME", "the key or column that holds the text"),
    "title_field": P("text", "NAME", "the key or column that holds the title"),
    "id_field": P("text", "NAME", "the key or column that holds the id"),
    "keep_fields": P(
        "names", "NAME", "store these keys or columns, to select and group by", "--keep-field"
    ),
    "fields_from": P("locals", "TABLE", "a table whose columns become the documents' fields"),
    "join_on": P("text", "COLUMN[=FIELD]", "the column that names documents (default: the first)"),
    "fields_from_name": P("text", "PATTERN", "fields in the paths, such as {author}_{year}.txt"),
    "tag_fields": P(
        "names", "NAME", "count the values of these keys or columns, as NAME:VALUE", "--tag-field"
    ),
    "tags": P(
        "names",
        "NAME",
        "a format's own tags: link and category in a wiki, or mesh, chemical and keyword in "
        "PubMed; for a file of postings, the name to give its set",
    ),
    "layers": P(
        "names",
        "NAME",
        "the columns of a vertical file, such as word,pos,lemma; of a format that names its "
        "layers, those to keep",
    ),
    "record": P("text", "ELEMENT", "the XML element that is a document (default: a file)"),
    "split": P("choice", "line|paragraph", "make each line or paragraph of a text file a document"),
    "dehyphenate": switch("join the words that a hyphen divides at a line's end (default: in PDF)"),
    "html": switch("read the texts of records as HTML (default: if over a quarter use tags)"),
    "namespaces": P("integers", "N,N", "the wiki namespaces to read (default: 0, the articles)"),
    "wikitext_policy": whole("N", "the version of the rules for wikitext (default: the newest)"),
    "corpus_size": whole("N", "for postings: all the corpus's documents, with those without a tag"),
    "skip_bad": switch("list bad records and go on, instead of stopping at the first"),
    # How an index is written
    "path": P("index path", "INDEX", "the folder of the index"),
    "force": switch("replace an index, once the new one is complete"),
    "replace": switch("put records and files in the place of their older versions"),
    "afresh": switch("read with the default options, and not with those of the build"),
    "recipe": P("local", "FILE", "repeat the steps in this output of info or of an experiment"),
    "text": switch("store the documents' text, which snippets need"),
    "title": switch("count the words of titles, which are shown in any case"),
    "keep_case": switch("tell Apple from apple"),
    "fold_accents": switch("count café as cafe"),
    "stem": P("text", "LANGUAGE", "count horses as horse, with Snowball's rules for this language"),
    "token_rules": whole("N", "the version of the rules for tokens and sentences"),
    # With what
    "jobs": whole("N", "how many cores to use (default: all)"),
    "memory": P("local", "SIZE", "the most memory to use, all workers together"),
    "scheduler": P(
        "local", "ADDRESS", "work on this Dask cluster, whose workers share the file system"
    ),
    "progress": P("python", "", "show a progress bar"),
    "lazy": P("python", "", "count the cells only as they are needed, a few rows at a time"),
}
