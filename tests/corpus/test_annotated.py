"""Which column of a vertical file or a treebank is the text."""

import pytest

from tests.support.corpus import read, write


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        ("Pages\tNNS\n1\tCD\n2\tCD\n3\tCD", "Pages 1 2 3"),
        ("1\tCD\n2\tCD\nowls\tNNS", "1 2 owls"),
        ("1\tOwls\tNNS\n2\thunt\tVBP\n</s>\n<s>\n1\tYes\tUH", "Owls hunt\nYes"),
        ("0\tOwls\tNNS\n1\thunt\tVBP", "Owls hunt"),
        ("1\tYes\tUH\n</s>\n<s>\n1\tNo\tUH", "Yes\nNo"),
        ("1 Owls NNS\n2 hunt VBP", "Owls hunt"),
        ("1\n2\n3", "1 2 3"),
        ("In\nNew York\ntoday", "In New York today"),
        ("New York\nLos Angeles\nand\nSan Luis Obispo", "New York Los Angeles and San Luis Obispo"),
        ("# note\t\nNew York\nsleeps", "New York sleeps"),
        ("New York\tNP\nsleeps\tVVZ", "New York sleeps"),
        ("Owls NNS B-NP\nhunt VBP O", "Owls hunt"),
    ],
)
def test_the_column_of_words(tmp_path, rows, text):
    path = write(tmp_path / "a.vrt", f"<text>\n<s>\n{rows}\n</s>\n</text>\n")
    assert read(path).texts == [text]


@pytest.mark.parametrize(
    ("misc", "text"),
    [
        ("SpaceAfter=No", "anyone"),
        ("Gloss=any|SpaceAfter=No|Lang=en", "anyone"),
        ("CorrectSpaceAfter=No", "any one"),
        ("SpaceAfter=Nope", "any one"),
    ],
)
def test_only_space_after_closes_up(tmp_path, misc, text):
    rows = f"1\tany\t_\tX\t_\t_\t0\troot\t_\t{misc}\n2\tone\t_\tX\t_\t_\t1\tdep\t_\t_\n"
    assert read(write(tmp_path / "a.conllu", rows)).texts == [text]
