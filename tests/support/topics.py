"""A small corpus with planted structure, in two made-up languages, for the methods that learn."""

import random

import nwdindex

TOPICS = ("sea", "farm", "city", "sky")
SIZE = 45


def words(topic, start=0, stop=SIZE):
    return [f"{topic}{number}" for number in range(start, stop)]


def translated(word):
    return f"el{word}"


def texts(seed, count=1500):
    """Each text has one topic, and mostly words whose numbers are close.

    `ship` and `big old wooden sailing boat` stand in the same company, and never together.
    """
    chance = random.Random(seed)
    for number in range(count):
        topic, centre = chance.choice(TOPICS), chance.randrange(SIZE)
        text = [f"{topic}{round(chance.gauss(centre, 5)) % SIZE}" for _ in range(14)]
        text += [chance.choice(words(chance.choice(TOPICS))), "the"]
        chance.shuffle(text)
        if topic == "sea":
            text.insert(8, "ship" if number % 2 else "big old wooden sailing boat")
        yield " ".join(text)


def build(path, lines, **options):
    documents = (nwdindex.Document(id=str(n), text=line) for n, line in enumerate(lines))
    return nwdindex.build(documents, path, jobs=1, **options)


def write_wordnet(folder):
    """A category for each topic, with its words spread over kinds and instances below it."""
    lines = ["  1 A licence, indented as WordNet's is."]
    for number, topic in enumerate(TOPICS):
        top, kind, instance = (f"{10 * number + n:08d}" for n in range(3))
        parts = [
            (top, [topic], f"002 ~ {kind} n 0000 + 00000000 v 0101"),
            (kind, words(topic, 0, 20), f"002 @ {top} n 0000 ~i {instance} n 0000"),
            (instance, [*words(topic, 20), topic.upper() + "0", f"no_{topic}_at_all"], "000"),
        ]
        for offset, members, pointers in parts:
            listed = " ".join(f"{member} 0" for member in members)
            lines.append(f"{offset} 03 n {len(members):02x} {listed} {pointers} | a gloss  ")
    folder.mkdir()
    (folder / "data.noun").write_text("\n".join(lines) + "\n")
    (folder / "data.verb").write_text("00000000 29 v 01 sail 0 000 01 + 02 00 | to sail  \n")
    (folder / "data.adj").write_text("00000000 00 s 02 wooden(a) 0 old 0 000 | of wood  \n")
    (folder / "data.adv").write_text("00000000 02 r 01 aboard 0 000 | on a ship  \n")
    return folder
