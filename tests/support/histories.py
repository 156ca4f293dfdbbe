"""Random histories of an index over mixed sources, beside a plain dict of what it should hold."""

import itertools
import json
import random
from dataclasses import dataclass

import nwdindex
from tests.corpus.test_pubmed import article, citations, deletion
from tests.support.corpus import COMPRESSORS, dump, page, revision, write

NUMBERS = range(1, 6)
"""Page ids, PMIDs, own ids and rows all have these, so that they meet."""
DATES = ["{}-04-10", "10 April {}", "13 décembre {}", "March 25, {}"]


@dataclass
class Held:
    word: str | None
    """The one word that only this document has. None for a redirect or a deletion."""
    rank: int = 0
    year: int | None = None


class History:
    """`held` maps a key, which is an owner and an id, to its document, in the index's order."""

    def __init__(self, seed, folder):
        self.chance, self.folder, self.sources = random.Random(seed), folder, folder / "sources"
        self._serial = itertools.count(1)
        self.path, self.held, self.log = folder / "index", {}, []
        self._build(self.path, self.held)

    @property
    def words(self):
        return [one.word for one in self.held.values() if one.word]

    def _word(self):
        return f"w{next(self._serial)}x"

    def _dated(self):
        year = self.chance.choice([1950, 1999, 2000, 2021])
        return Held(self._word(), year=year), self.chance.choice(DATES).format(year)

    def _numbers(self, owner, replacing):
        free = [n for n in NUMBERS if replacing or (owner, n) not in self.held]
        return sorted(self.chance.sample(free, min(len(free), self.chance.randint(1, 3))))

    def _write(self, name, content, may_pack=True):
        if may_pack and self.chance.random() < 0.3:
            return write(self.sources / f"{name}.gz", COMPRESSORS["gz"](content.encode()))
        return write(self.sources / name, content)

    def _name(self, suffix, replacing):
        """That of a file without ids. A replacement is mostly a new version of a known one."""
        known = sorted({owner for owner, _ in self.held if owner.endswith(suffix)})
        if replacing and known and (suffix == ".csv" or self.chance.random() < 0.7):
            return self.chance.choice(known)
        return None if replacing and suffix == ".csv" else f"f{next(self._serial)}{suffix}"

    def wiki(self, replacing):
        wiki, new, pages = self.chance.choice(["enwiki", "dewiki"]), {}, []
        for id in self._numbers(wiki, replacing):
            year, target = self.chance.randint(2005, 2009), f"[[P{self.chance.choice(NUMBERS)}]]"
            word = None if replacing and self.chance.random() < 0.3 else self._word()
            text = f"{word} {target}" if word else f"#REDIRECT {target}"
            pages.append(page(id, f"P{id}", revision(text, year, year)))
            new[wiki, id] = Held(word, year)
        content = dump(*pages, site=f"<dbname>{wiki}</dbname>")
        tags = ["link"] * (self.chance.random() < 0.5)
        return self._write(f"d{next(self._serial)}.xml", content), {"tags": tags}, new

    def pubmed(self, replacing):
        new, records = {}, []
        for pmid in self._numbers("PubMed", replacing):
            if replacing and self.chance.random() < 0.3:
                records.append(deletion(pmid))
                new["PubMed", pmid] = Held(None)
            else:
                one = new["PubMed", pmid] = Held(self._word(), self.chance.randint(1, 2))
                records.append(article(pmid, one.word, version=one.rank))
        return self._write(f"p{next(self._serial)}.xml", citations(*records)), {}, new

    def records(self, replacing):
        new, lines = {}, []
        for id in self._numbers("own", replacing):
            new["own", id], date = self._dated()
            record = {"key": id, "summary": new["own", id].word, "text": "other", "date": date}
            lines.append(json.dumps(record) + "\n")
        options = {"id_field": "key", "text_field": "summary", "keep_fields": "date"}
        return self._write(f"r{next(self._serial)}.jsonl", "".join(lines)), options, new

    def table(self, replacing):
        if not (name := self._name(".csv", replacing)):
            return None, {}, {}
        new, content = {}, "text,date\n"
        for row in range(self.chance.randint(1, 3)):
            new[name, row], date = self._dated()
            content += f'{new[name, row].word},"{date}"\n'
        return self._write(name, content, may_pack=False), {"keep_fields": "date"}, new

    def mail(self, replacing):
        name = self._name(".mbox", replacing)
        new = {(name, n): Held(self._word()) for n in range(self.chance.randint(1, 3))}
        head = "From a@b.example Mon Jan  6 10:00:00 2020\nFrom: a@b.example\nTo: c@b.example\n"
        content = "".join(f"{head}Subject: hello\n\n{one.word}\n\n" for one in new.values())
        return self._write(name, content, may_pack=False), {}, new

    def lines(self, replacing):
        name = self._name(".txt", replacing)
        new = {(name, n): Held(self._word()) for n in range(self.chance.randint(1, 3))}
        content = "".join(f"{one.word}\n" for one in new.values())
        return self._write(name, content, may_pack=False), {"split": "line"}, new

    def notes(self, replacing):
        """A folder, or a new version of one file in it."""
        known = sorted(owner for owner, _ in self.held if owner.endswith(".md"))
        if replacing and known:
            name, one = self.chance.choice(known), Held(self._word())
            return write(self.sources / name, one.word), {}, {(name, 0): one}
        top = f"y{next(self._serial)}"
        new = {(f"{top}/{year}/{top}.md", 0): Held(self._word()) for year in (2020, 2021, 2022)}
        for (name, _), one in new.items():
            write(self.sources / name, one.word)
        return self.sources / top, {}, new

    def _source(self, replacing):
        kinds = [self.wiki, self.wiki, self.pubmed, self.records]
        kinds += [self.table, self.mail, self.lines, self.notes]
        while True:
            source, options, new = self.chance.choice(kinds)(replacing)
            if any(one.word for one in new.values()) or new.keys() & self.held.keys():
                return source, options, new

    def _build(self, path, held):
        source, options, new = self._source(False)
        nwdindex.build(source, path, force=True, **options).close()
        held |= new

    def add(self, replacing=False):
        source, options, new = self._source(replacing)
        held = dict(self.held)
        files = {owner for owner, _ in new if "." in owner}
        for key in [key for key in held if key[0] in files]:
            del held[key]
        for key, one in new.items():
            is_deletion = key[0] == "PubMed" and not one.word
            if key not in held or is_deletion or one.rank >= held[key].rank:
                held.pop(key, None)
                held[key] = one
        if any(one.word for one in held.values()):
            nwdindex.add(self.path, source, replace=replacing, afresh=True, **options).close()
            self.held = held

    def replace(self):
        self.add(replacing=True)

    def _delete(self, words, **conditions):
        if 0 < len(words) < len(self.words):
            with nwdindex.open(self.path) as index:
                assert index.delete(**conditions).deleted == len(words)
            self.held = {key: one for key, one in self.held.items() if one.word not in words}

    def delete_shown(self):
        words = self.chance.sample(self.words, min(len(self.words), 2))
        with nwdindex.open(self.path) as index:
            ids = [id for word in words for id in index.document_ids(word)]
        self._delete(words, ids=ids)

    def delete_old(self):
        words = [one.word for one in self.held.values() if one.year and one.year < 2000]
        self._delete(words, where={"date": nwdindex.Between(None, "1999")})

    def merge(self):
        paths = [self.path]
        if self.chance.random() < 0.7:
            paths.append(self.folder / "other")
            self._build(paths[-1], self.held)
        nwdindex.merge(paths, self.path).close()

    def concepts(self):
        lexicon = write(self.sources / f"l{next(self._serial)}.tsv", f"c\t{self.words[0]}\thello\n")
        nwdindex.concepts(self.path, lexicon, self.chance.choice("ab"), force=True).close()

    def step(self):
        kinds = [self.add] * 3 + [self.replace] * 4
        kinds += [self.delete_shown, self.delete_old, self.merge, self.concepts]
        self.log.append(kind := self.chance.choice(kinds))
        kind()
