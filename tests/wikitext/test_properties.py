import itertools
import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nwdindex.wikitext import stripper
from nwdindex.wikitext.nesting import MAX_HEIGHT
from nwdindex.wikitext.stripper import Stripper
from nwdindex.wikitext.wiki import read_table
from tests.support.wikitext import FRAGMENTS, GAP, check_well_formed, strip

WRAPPERS = [
    "{{nowrap|1=%s}}",
    "{{lang|fr|2=%s}}",
    "<span id=no>%s</span>",
    "{{#if:no|{{em|1=%s}}}}",
]
BLOCKS = [
    "%s",
    "== %s ==",
    "*# %s",
    "{| id=no\n|-\n| id=no | %s\n|}",
    "[[File:No.png|thumb|9px|%s|alt=no]]",
    "<gallery>\nNo.png|%s\n</gallery>",
    "{{quote|text=%s}}",
    "<div id=no>%s</div>",
]


def random_phrase(rng, words, depth):
    """Well-formed wikitext, and the words and gaps that it shows."""
    wikitext, shown = [], []
    for _ in range(rng.randint(1, 4)):
        word = next(words)
        inner, inner_shown = random_phrase(rng, words, depth - 1) if depth else (word, [word])
        left, right = word[:1], word[1:]
        markup, seen = rng.choice(
            [
                (word, [word]),
                (f"[[No|{left}]]{right}", [word]),
                (f"{left}<!-- no }}}} -->'''{right}'''", [word]),
                (f"&#{ord(left)};<nowiki>{right}</nowiki>", [word]),
                (f"[http://no.example {word}]", [word]),
                (f"{word}<ref name=no>{{{{no</ref>{word}", [word, word]),
                (f"{word}{{{{sfn|{inner}}}}}{word}", [word, word]),
                (f"{word}{{{{other|{inner}}}}}{word}", [word, GAP, word]),
                (f"{word}<math>no|]]</math>{word}", [word, GAP, word]),
                (rng.choice(WRAPPERS) % inner, inner_shown),
            ]
        )
        wikitext.append(markup)
        shown += seen
    return " ".join(wikitext), shown


@pytest.mark.parametrize("seed", range(5))
def test_well_formed_pages_show_exactly_their_words(seed):
    rng = random.Random(seed)
    words = (f"{rng.choice('wéж')}{number}" for number in itertools.count())
    for _ in range(60):
        phrases = [random_phrase(rng, words, rng.randint(0, 3)) for _ in range(4)]
        page = "\n\n".join(rng.choice(BLOCKS) % wikitext for wikitext, _ in phrases)
        paragraphs = [re.findall(rf"{GAP}|[^ {GAP}]+", text) for text in strip(page).split("\n\n")]
        assert paragraphs == [shown for _, shown in phrases], page


@pytest.mark.parametrize("language", ["en", "zh"])
def test_broken_pages_give_clean_text_whatever_their_neighbours(language):
    rng = random.Random(language)
    pages = ["".join(rng.choices(FRAGMENTS, k=rng.randrange(40))).encode() for _ in range(10_000)]
    wiki = Stripper.for_wiki((), language)
    for page, text in zip(pages, wiki.strip(pages), strict=True):
        check_well_formed(page, text)
        assert wiki.strip([page]) == [text]


def test_only_an_open_comment_costs_the_rest_of_the_page():
    rng = random.Random(0)
    fragments = [fragment for fragment in FRAGMENTS if fragment not in ("<!--", "!")]
    for _ in range(5_000):
        page = "".join(rng.choices(fragments, k=rng.randrange(30)))
        assert strip(f"first\n\n{page}\n\nlast words").split()[-2:] == ["last", "words"], page


@settings(max_examples=200)
@given(st.lists(st.text(st.characters(categories=["L", "M", "N"]), min_size=1), max_size=8))
def test_plain_words_pass_unchanged(words):
    assert strip(" ".join(words)) == " ".join(words)


# Each is repeated so often that a pass that looks ahead again for every copy would never finish.
@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        *[(text, "") for text in ["{", "[", "{{x|", "[[a|", "-{", "<b ", "<ref>", "<nowiki>", "&"]],
        *[(text, "") for text in ["<gallery>", "<poem>", "[//a ", "''' ", "<rt>", '<ref "', "="]],
        *[(text, "") for text in ["<poem><ref></poem><ref>", " <!---->", "id={{x}}", "|", "geo:"]],
        ("{", "}"),
        ("[", "]"),
        ("{{nowrap|a", "}}"),
        ("{{hlist|a|", "}}"),
        ("[[a|b", "]]]"),
        ("[[File:a.png|thumb|b{|", "]]"),
        ("-{a", "}-"),
        ("<gallery>a|", "</gallery>"),
        ("<poem>a", "</poem>"),
    ],
)
def test_any_nesting_ends(opening, closing):
    text = strip(f"first\n\n|{opening * 200_000}{closing * 200_000}\n\nlast")
    assert (text[:5], text[-4:]) == ("first", "last")


def test_nesting_past_the_limit_is_a_gap():
    def nested(height):
        return strip(f"a {'{{nowrap|' * height}b{'}}' * height} c")

    assert nested(MAX_HEIGHT) == "a b c"
    assert nested(MAX_HEIGHT + 1) == nested(5_000) == f"a {GAP} c"


def test_a_full_stack_costs_only_what_is_open(monkeypatch):
    monkeypatch.setattr(stripper, "MAX_OPEN", 16)
    for opening in ("{{x|", "[[x ", "{{x||||"):
        assert strip(f"{opening * 100}\n\n{'[[a|b]] ' * 9}").endswith("b b b b b b b b")


def test_text_may_be_longer_than_its_markup():
    assert strip("{{'s}}{{snd}}{{!(}}" * 5_000) == "'s – [" * 5_000
    assert strip("{{hlist" + "|a" * 5_000 + "}}") == "\n\n".join("a" * 5_000)
    assert strip("{{columns" + "|col=a" * 5_000 + "}}") == "\n\n".join("a" * 5_000)


def test_no_rule_shows_an_argument_twice_or_leaks_its_pattern():
    policies = read_table("templates.toml").values()
    for language, rules in (item for policy in policies for item in policy.items()):
        for name, count in itertools.product(itertools.chain(*rules.values()), range(6)):
            arguments = [f"{number}arg" for number in range(count)]
            text = strip("{{" + "|".join([name.replace("*", "z"), *arguments]) + "}}", language)
            assert all(text.count(argument) <= 1 for argument in arguments), name
            assert not re.search(r"[{}]| OR ", text), name


def test_no_template_has_two_rules():
    for rules in (r for policy in read_table("templates.toml").values() for r in policy.values()):
        names = [name.lower() for name in itertools.chain(*rules.values())]
        assert sorted(names) == sorted(set(names))


def test_threads_share_a_stripper():
    wiki = Stripper.for_wiki((), "en")
    batches = [[b"{{nowrap|[[a|%d]]}} " % number * 2_000, b""] for number in range(16)]
    with ThreadPoolExecutor(4) as pool:
        texts = list(pool.map(wiki.strip, batches))
    assert texts == [[b" ".join([b"%d" % number] * 2_000), b""] for number in range(16)]
    assert wiki.strip([]) == []
