"""The brute-force model, with tags and concepts, and random records to hold an index to it."""

from dataclasses import dataclass, field

from nwdindex import Concept, Tag, Term
from tests.support.model import GAP, Model, Text, found_tokens

WORDS = ["who", "WHO", "Who", "a", "A", "b", "was", "WAS", "il", "IL", "2", "中", "文", "é"]
SEPARATORS = [" "] * 8 + ["-", ". ", ", ", "\n", "\n\n", "，", f" {GAP} ", " \u00ad"]
TAGS = ["x", "X", "y z", 'q"r', "é", "1", "a:b", "x)"]


@dataclass
class TaggedText(Text):
    capitals: list = field(default_factory=list)
    tags: set = field(default_factory=set)
    lexicons: dict = field(default_factory=dict)

    def occurrences(self, query):
        if isinstance(query, Tag):
            names, ignore_case = self.lexicons[query.set]
            query = query.id in names and Concept("", names[query.id], ignore_case=ignore_case)
            if query is False:
                return set()
        if not isinstance(query, Concept):
            return super().occurrences(query)
        return {
            (start, end)
            for name in query.names
            for start, end in Text.occurrences(self, Term(name))
            if query.ignore_case or not name.isupper() or all(self.capitals[start:end])
        }

    def holding(self, query, units):
        if isinstance(query, Tag) and query.set == "tag":
            return set(range(len(units))) if query.id in self.tags else set()
        return super().holding(query, units)


def model_of(records, lexicons):
    model = Model([])
    for record in records:
        text = Text.of(record["text"], record["title"])
        if not text.tokens:
            text = Text([GAP], {name: [0] for name in text.starts})
        spelt = (token for _, token in found_tokens(f"{record['title']}\n\n{record['text']}"))
        capitals = [t == GAP or not any(map(str.islower, next(spelt))) for t in text.tokens]
        model.texts.append(
            TaggedText(text.tokens, text.starts, capitals, {*record["tag"]}, lexicons)
        )
    return model


def prose(rng, words):
    return "".join(rng.choice(WORDS) + rng.choice(SEPARATORS) for _ in range(words))


def random_record(rng, id):
    text = rng.choice(["", "« "]) + prose(rng, rng.choice([0, 1, 5, 20, 70, 230]))
    tags = rng.choices(TAGS, k=rng.randrange(0 if text.strip("« ") else 1, 4))
    title = prose(rng, 2) if text.strip("« ") and rng.random() < 0.3 else ""
    text = text if text.strip("« ") else ""
    return {"id": id, "title": title, "text": text, "tag": tags, "year": rng.randrange(2000, 2005)}


def random_lexicon(rng):
    def name():
        return rng.choice([" ", " ", "-", "，"]).join(
            rng.choices(WORDS, k=rng.choice([1, 1, 2, 2, 3]))
        )

    return {f"C{number}": [name() for _ in range(rng.randrange(1, 5))] for number in range(12)}
