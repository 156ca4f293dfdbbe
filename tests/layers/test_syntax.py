"""What is said of a pattern that cannot be read, or cannot be answered."""

import pytest

import nwdindex
from nwdindex import Pattern, QueryError


@pytest.mark.parametrize(
    ("text", "column", "problem"),
    [
        ("", 1, "ends where a token is expected"),
        ("horse", 1, 'quotation marks: "horse"'),
        ('"a" [pos=NN]', 10, "a value stands in quotation marks"),
        ('[pos="NN"', 10, "a ] is missing"),
        ('[pos="NN" word="a"]', 11, "& or |"),
        ('[pos "NN"]', 6, "= or != is expected"),
        ('["a"]', 2, "a layer is expected"),
        ('"a" "b', 5, "never closed"),
        ('("a" "b"', 9, "a ) is missing"),
        ('"a")', 4, "this ) has no ("),
        ('"a" | ', 7, "a token is expected"),
        ('* "a"', 1, "no token to repeat"),
        ('"a"{3,1}', 4, "from 3 down to 1"),
        ('"a"{x}', 4, "a repetition follows a token"),
        ('"a"%x', 5, "the flags are"),
        ('"a" within np', 12, "within takes s or p"),
        ('<np> "a"', 1, "the boundaries are"),
        ('"a"* <s>', 1, "where there is no token"),
        ('"a" "*ness"', 6, "write .* for any characters"),
        ('"?"', 2, "write \\? for the character"),
        ('"$"', 2, "write \\$"),
        ('"a$b"', 3, "write \\$"),
        ('"(a"', 4, "a ) is missing"),
        ('"a[b"', 3, "never closed"),
        ('"[z-a]"', 2, "class of characters"),
        (r'"(a)\1"', 5, "\\1 is not read"),
        (r'"\x{d800}"', 2, "no token has this character"),
        ('"(?!a).*"', 2, "only (?: is read"),
        ("(([]{99}){99}){99}", 10, "over 4,000 parts"),
        ("(" * 40 + "[]" + ")" * 40, 34, "nested at most"),
    ],
)
def test_a_syntax_error_points_at_its_place(text, column, problem):
    with pytest.raises(QueryError, match=f"syntax error at column {column}: ") as caught:
        Pattern(text)
    message, shown, pointer = str(caught.value).split("\n")
    assert problem in message
    assert shown[pointer.index("^") :][:1] == text[column - 1 : column]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("'US'", 1),
        ("“us” %c;", 2),
        ('"(?i)us"', 2),
        ('"^U.$"', 1),
        (r'"\p{Lu}+"', 1),
        ('"[[:upper:]].*"', 2),
        (r'"\x55S"', 1),
        ('"e\u0301te\u0301"', 1),
        ('"ete"%cd', 2),
        ('"..."%l', 1),
        (r'"\""', 1),
        ('"a b"', 1),
        ('"US" [] within <s>', 1),
    ],
)
def test_ways_of_writing(build, text, count):
    index = build("a.vrt", '<s>\nUS\nus\nÉte\u0301\ne\u0301té\n...\n"\na b\n</s>\n')
    assert index.concordance(Pattern(text)).total == count


def test_an_unknown_layer_lists_the_layers(tagged, build):
    with pytest.raises(QueryError, match="no layer 'upos': it has word, lemma, pos"):
        tagged.count(Pattern('[upos="N"]'))
    with pytest.raises(QueryError, match=r"it has word, column2\. To name the columns"):
        build("a.vrt", "<s>\nOwls\tN\n</s>\n").in_layer("pos")


def test_untagged_text_says_what_is_needed(build):
    index = build("a.txt", "The US isn't well-known to us, at 3.5.")
    for text in ('[pos="N"]', r'"\."', '"[,;]"', '"well-known"', '".*-.*"', r'"\W+"'):
        with pytest.raises(QueryError, match="from a tagged corpus"):
            index.count(Pattern(text))
    for text in ('"US"', '"isn\'t"', r'"\d\.\d"', '"well" "known"', '".*n\'t"'):
        assert index.count(Pattern(text)) == 1
    with pytest.raises(nwdindex.UsageError, match="must store text"):
        build("b.txt", "US", text=False).count(Pattern('"US"'))


def test_a_dollar_that_may_be_part_of_a_tag(build):
    index = build("a.vrt", "<s>\nhis\tPRP$\n</s>\n", layers=["word", "pos"])
    with pytest.warns(nwdindex.NwdIndexWarning, match=r"write PRP\\\$ for PRP\$"):
        assert index.count(Pattern('[pos="PRP$"]')) == 0
    assert index.count(Pattern(r'[pos="PRP\$"]')) == 1
