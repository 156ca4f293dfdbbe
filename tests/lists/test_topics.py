import json
from pathlib import Path

import pytest

from nwdindex.errors import InputError
from nwdindex.lists.topics import read_topics
from tests.support.corpus import write

TOPICS = [["horse", "rider", "saddle"], ["plato", "aristotle", "philosophy"]]
CASES = Path(__file__).parents[1] / "cases" / "topics"
A, B = "horse rider saddle", "plato aristotle philosophy"
WEIGHTED = [[(word, 0.3 / rank) for rank, word in enumerate(topic, 1)] for topic in TOPICS]
FORMULAS = [" + ".join(f'{weight:.3f}*"{word}"' for word, weight in topic) for topic in WEIGHTED]


@pytest.mark.parametrize("path", sorted(CASES.iterdir()), ids=lambda path: path.name)
def test_the_same_topics_from_every_tool(path):
    words = 2 if path.name == "tidy.csv" else 3  # which has no more
    assert read_topics(path) == [topic[:words] for topic in TOPICS]


@pytest.mark.parametrize(
    "text",
    [
        f"-1 {A}\n0 {B}",
        f"1: {A}\n2: {B}",
        f"1. {A}\n2. {B}",
        f"17\t{A}\n4\t{B}",
        f"0,{A}\n1,{B}",
        f"#1) {A}\n#2) {B}",
        f"My topics\n\n1 {A}\n2 {B}",
        f"Topic 0 {A}\nTopic 1 {B}",
        f"Topic #0:\n{A}\n\nTopic #1:\n{B}",
        f"Topic 1\n{A}\nTopic 2\n{B}".replace(A, A.replace(" ", "\n")).replace(
            B, B.replace(" ", "\n")
        ),
        f"0 0.25 {A}\n1 0.05 {B}",
        f"0\t0,25\t{A} \n1\t5\t{B}",
        f"topic,words\n-1,{A}\n0,{B}",
        "-1,horse,rider,saddle\n0,plato,aristotle,philosophy",
        "1: horse, rider, saddle\n2: plato, aristotle, philosophy",
        "horse (0.3), rider (0.2), saddle (0.1)\nplato (0.3), aristotle (0.2), philosophy (0.1)",
        "0 horse:0.3 rider:0.2 saddle:0.1\n1 plato:0.3 aristotle:0.2 philosophy:0.1",
        ",0,1,2\nTopic 0,horse,rider,saddle\nTopic 1,plato,aristotle,philosophy",
        repr(list(enumerate(FORMULAS))),
        repr(list(enumerate(FORMULAS))).replace("+ ", "+ '\n  '"),
        f"Topic: 0\nWords: {FORMULAS[0]}\nTopic: 1\nWords: {FORMULAS[1]}".replace("0.1", "-0.1"),
        "\n".join(FORMULAS).replace('"', ""),
        json.dumps(FORMULAS),
        repr(TOPICS),
        f"Topic 0: {TOPICS[0]}\nTopic 1: {TOPICS[1]}".replace(",", ""),
        "\n".join(map(repr, enumerate(WEIGHTED))).replace("0.3", "np.float32(0.3)"),
        json.dumps(dict(enumerate(WEIGHTED, -1)), indent=1),
        json.dumps([{"id": 1, "words": topic, "docs": ["a", "b"]} for topic in TOPICS]),
        json.dumps({"one": A, "two": B}),
        "Topic 1\tTopic 2\nhorse\tplato\nrider\taristotle\nsaddle\tphilosophy",
        '"topic1" "topic2"\n"1" "horse" "plato"\n"2" "rider" "aristotle"\n'
        '"3" "saddle" "philosophy"',
        '   Topic 1  Topic 2\n[1,] "horse" "plato"\n[2,] "rider" "aristotle"\n'
        '[3,] "saddle" "philosophy"',
        '"","topic","term","beta"\n"1",2,"aristotle",0.2\n"2",1,"saddle",1e-04\n"3",1,"horse",0.3\n'
        '"4",2,"plato",0.3\n"5",1,"rider",0.2\n"6",2,"philosophy",0.1',
    ],
)
def test_layouts(tmp_path, text):
    assert read_topics(write(tmp_path / "topics.txt", text)) == TOPICS


@pytest.mark.parametrize(
    "text",
    [
        "1914 war trench\n1939 war tank",
        "9 11 attack\nhorse rider",
        "7 samurai film",
        "1 a\n1 b",
        "1 2 3\na b",
    ],
)
def test_numbers_that_are_words_stay(tmp_path, text):
    topics = [line.split() for line in text.splitlines()]
    assert read_topics(write(tmp_path / "topics.txt", text)) == topics


def test_a_weight_must_be_a_number(tmp_path):
    with pytest.raises(InputError, match=r"line 2: .* its weight"):
        read_topics(write(tmp_path / "t.csv", "topic,term,beta\n1,a,n/a\n1,b,0.1\n"))


def test_columns_may_differ_in_length(tmp_path):
    path = write(tmp_path / "t.csv", "Topic 1,Topic 2\nhong kong,a\nb,c\n,d\n")
    assert read_topics(path) == [["hong kong", "b"], ["a", "c", "d"]]


@pytest.mark.parametrize("header", [",0,1", '"","V1","V2"'])
def test_a_table_that_could_lie_either_way_is_refused(tmp_path, header):
    with pytest.raises(InputError, match="line 1: the topics could be the rows or the columns"):
        read_topics(write(tmp_path / "t.csv", f"{header}\n1,horse,plato\n2,rider,aristotle\n"))
