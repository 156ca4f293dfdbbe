import random
from pathlib import Path

import pytest

import nwdindex
from tests.support import topics

NUMBERS = range(12)


@pytest.fixture(scope="module")
def lands(tmp_path_factory):
    """Each land has a town and a coin. They share its local words, and each kind has its own."""
    chance = random.Random(0)
    lines = []
    for _ in range(2500):
        number, kind = chance.choice(NUMBERS), chance.choice(["land", "town", "coin"])
        local = [f"local{number}x{chance.randrange(4)}" for _ in range(4)]
        usual = [f"{kind}ish{chance.randrange(6)}" for _ in range(2)]
        lines.append(" ".join([*local[:2], usual[0], f"{kind}{number}", usual[1], *local[2:]]))
    for number in NUMBERS:
        lines += [f"town{number} is the capital of land{number}"] * 2
        lines += [f"land{number} pays in coin{number}", f"land{number}", f"town{number}"]
        lines += [f"land{number} has far more than just town{number}"]
    with topics.build(tmp_path_factory.mktemp("lands") / "lands.nwd", lines) as built:
        yield built


def test_an_analogy_is_completed_with_the_patterns_that_join_it(cli, lands):
    found = cli("analogy", lands.path, "land1", "town1", "land2", "--top", 3, "--json").json
    assert found == lands.analogy("land1", "town1", "land2", top=3).to_dict()
    best = found["answers"][0]
    assert (best["term"], best["patterns"]) == ("town2", ["Y is the capital of X"])
    assert found["patterns"] == best["patterns"]  # not five words apart, nor across documents
    assert not {"land1", "town1", "land2"} & {answer["term"] for answer in found["answers"]}
    assert "town2" in cli("analogy", lands.path, "land1", "town1", "land2").out
    unknown = lands.analogy("land1", "ghost", "land2")
    assert (unknown.terms, unknown.unknown) == ([], ["ghost"])


def test_choices_are_ranked_against_a_pair(cli, lands):
    pairs = ["ghost\ttown3", "town3\tland3", "land3\tcoin3", "land3\ttown3"]
    Path("pairs.tsv").write_text("\n".join(pairs))
    command = ["analogy", lands.path, "land1", "town1", "--choices", "pairs.tsv"]
    found = cli(*command, "--json").json["choices"]
    assert [f"{row['x']}\t{row['y']}" for row in found] == pairs[::-1]
    assert [row["patterns"] for row in found[1:3]] == [["X pays in Y"], ["X is the capital of Y"]]
    assert (found[0]["score"] > 1.5, found[3]["score"]) == (True, None)
    assert cli(*command, "--tsv").rows[1][-1] == "Y is the capital of X"


@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_questions_are_scored_by_section(cli, lands, separator):
    lines = [": towns", "land1 town1 land2 town2", "LAND3 town3 land4 town4", ": odd"]
    lines += ["land1 coin1 land2 town2", "land1 town1 ghost town2", "land1 town1 !!! town2"]
    header = ["Word1 Word2 Word3 Answer"] * (separator == ",")
    text = "".join(
        (x if x[0] == ":" else x.replace(" ", separator)) + "\r\n" for x in header + lines
    )
    Path("questions.txt").write_bytes(text.encode("utf-8-sig"))
    found = cli("analogy", lands.path, "--questions", "questions.txt", "--json").json
    assert (found["questions"], found["covered"], found["accuracy"]) == (5, 3, 2 / 3)
    assert [(row["section"], row["accuracy"]) for row in found["sections"]] == [
        ("towns", 1),
        ("odd", 0),
    ]
    assert lands.analogy(questions=[lines[1].split()], vocabulary=5).covered == 0


def test_mistakes_are_explained(cli, lands):
    Path("short.txt").write_text("land1 town1 land2 town2\nland1 town1 land2\n")
    assert "line 2" in cli("analogy", lands.path, "--questions", "short.txt").err
    assert "--choices" in cli("analogy", lands.path, "land1", "town1").err
    with pytest.raises(nwdindex.UsageError, match="two terms"):
        lands.analogy("land1", "town1", choices=[["land2"]])
