"""Whatever is typed or saved gets an answer or one of our own errors.

The inputs are sound ones with random changes. FUZZ_ROUNDS=200 tries 200 times as many, each round
with another seed.
"""

import json
import os
import random
import re
import warnings
from contextlib import suppress

import pytest

import nwdindex
from nwdindex import NwdIndexError, Pattern
from nwdindex.corpus.layout import built_in
from nwdindex.patterns import strings
from nwdindex.query.terms import TermReader
from tests.layers import model, test_reading
from tests.layers.conftest import LAYERS
from tests.support.corpus import read, write
from tests.support.shared import REPOSITORY

SIGNS = [
    *"[](){}<>|&!=\"'\\/*+?.,;:%^$-#@~ \t\n\0\1\2",
    "“",
    "”",
    "é",
    "\u0301",
    "中",
    "\udc80",
    "😀",
]
SIGNS += ["", "", "0", "9" * 12, "{999}", "{0,60}", "\ufffc", "\u200b", "\xad", "²", "ß"]
OF_PATTERNS = ["[]", "<s>", "</p>", "%cd", "%l", " within s", "(?longest)", "(?i)", "(?:", "[^"]
OF_PATTERNS += [r"\p{L}", r"\p{", r"\x{d800}", r"\x00", r"\u0301", "[[:alpha:]]", "word=", '"a"']
OF_EXPRESSIONS = [" AND ", " OR ", " NOT ", " NEAR/", " NEAR/3 ", "half:", '[pos="N"]', "x: a | b"]
EXPRESSIONS = [
    '(a OR "a b*") AND NOT c NEAR/2 ab*',
    '[pos="N.*"] ("," | "a")+ within s NEAR/3 cab OR NOT (b AND "x y")',
    'label: a | "b c" | [lemma="a" | pos="V"], "abc, 7", a*',
    'half:"0 1" OR half:1',
]
OF_LAYOUTS = ["re:", "?P<", "text()", "..", "//", "true", "-1", "[[", "'''", "\\u0000", "$name"]
OF_TAGGED = [
    "<s>\n",
    "</text>\n",
    "<g/>\n",
    "\n\n",
    "1-9\t",
    "# newdoc\n",
    "<w>",
    "</w>",
    "n't",
    "&#9;",
]


@pytest.fixture(params=range(int(os.environ.get("FUZZ_ROUNDS", "1"))))
def chance(request):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", nwdindex.NwdIndexWarning)
        yield random.Random(request.param)


def changed(chance, text, pieces):
    for _ in range(chance.choice([1, 1, 1, 2, 3])):
        at, other = (chance.randrange(len(text) + 1) for _ in range(2))
        copied = text[other : other + chance.randrange(20)] * chance.choice([1, 1, 1, 40])
        new = chance.choice([chance.choice(SIGNS), chance.choice(pieces), copied])
        text = text[:at] + new + text[at + chance.choice([0, 0, 1, 1, 5]) :]
    return text


def answered(questions):
    """The share of some calls that were not refused."""
    outcomes = []
    for ask in questions:
        outcomes.append(False)
        with suppress(NwdIndexError):
            ask()
            outcomes[-1] = True
    return sum(outcomes) / len(outcomes)


def test_patterns(chance, tagged, build, monkeypatch):
    monkeypatch.setattr(strings, "FREE_STEPS", 1 << 20)
    indexes = [tagged, tagged.in_layer("pos"), build("a.txt", "A b, ab. 中，文 bé 7")]

    def question():
        text = model.pattern(chance, chance.choice([LAYERS, ["word"]]))[0]
        if chance.random() < 0.5:
            text = changed(chance, text, OF_PATTERNS)
        else:
            regex = changed(chance, chance.choice(model.REGEXES), OF_PATTERNS)
            text += f' | "{regex}"{chance.choice(["", "%c", "%d", "%l"])}'
        index = chance.choice(indexes)
        return lambda: (index.concordance(Pattern(text)), index.phrases(pattern=Pattern(text)))

    assert 0.05 < answered(question() for _ in range(600)) < 0.95


def test_expressions(chance, tagged):
    indexes = [tagged, tagged.in_layer("lemma"), tagged.inflected()]

    def question():
        text = changed(chance, chance.choice(EXPRESSIONS), OF_EXPRESSIONS)
        index = chance.choice(indexes)
        read = chance.choice([TermReader().line, lambda text: [("", nwdindex.parse_query(text))]])
        return lambda: [(index.count(t, unit="window:3"), index.analyze(t)) for _, t in read(text)]

    assert 0.05 < answered(question() for _ in range(600)) < 0.95


def test_layouts(chance, tmp_path):
    lines = (REPOSITORY / "tests/cases/layouts.jsonl").read_text("utf-8").splitlines()
    samples = []
    for number, case in enumerate(map(json.loads, lines)):
        for name, content in case.get("files", {}).items():
            with suppress(NwdIndexError):
                path = write(tmp_path / str(number) / name, content)
                samples += [(path, built_in().get(own)) for own in read(path).formats]
    samples = [(path, layout.source) for path, layout in samples if layout]

    def question(number):
        path, source = chance.choice(samples)
        text = changed(chance, re.sub(r"(?m)^#.*\n", "", source), OF_LAYOUTS)
        layout = write(tmp_path / f"{number}.toml", text.encode(errors="surrogateescape"))
        return lambda: read(path, format=str(layout))

    assert 0.05 < answered(map(question, range(200))) < 0.95


def test_tagged_files(chance, tmp_path):
    body = '<s><w pos="a">A </w><w>del<w norm="de"/><w norm="el"/></w><pc join="left">.</pc></s>'
    files = {
        "conllu": test_reading.TREEBANK,
        "vertical": test_reading.VERTICAL,
        "tagged": "Do_V n't_R go_V ._.\n\n“_Q 中文_N\n",
        "segmented": "我们 喜欢 。 “ 北京 ” , Yes . No\n",
        "tei": test_reading.tei(f"<p>{body}{body}</p>"),
    }

    def question(number):
        format, split = chance.choice([*files]), chance.choice([None, None, "line"])
        text = changed(chance, files[format], OF_TAGGED).encode(errors="surrogateescape")
        source, path = write(tmp_path / f"{number}.txt", text), tmp_path / f"{number}.nwd"

        def ask():
            with nwdindex.build(source, path, format=format, split=split, jobs=1) as index:
                tokens = index.in_layer("word")
                assert index.frequency(Pattern("[]")).occurrences == tokens.info()["tokens"]
                assert index.count(Pattern("[]"), unit="sentence") > 0
                index.concordance(Pattern("[]") | "a", show="word")

        return ask

    assert answered(map(question, range(20))) > 0.3
