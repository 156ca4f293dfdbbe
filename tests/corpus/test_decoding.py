import pytest
from hypothesis import given
from hypothesis import strategies as st

from nwdindex.corpus.containers.decoding import decode
from nwdindex.errors import InputError, UsageError
from tests.support.corpus import read, write

WESTERN = [
    "année\n",
    "é",
    "año\tniño\r\n",
    "« L’été » coûte 5 €",
    "„Grüße“ – naïve café",
    "Ærø;1\n",
    "x\ty\nnaïve\tsmart\n",
]
ASCII_LINES = '{"text": "plain words"}\n' * 100_000


# NUL is left to the next test: ASCII saved as UTF-16 is valid UTF-8 too.
@given(st.text(st.characters(codec="utf-8", min_codepoint=1)).filter(lambda t: t[:1] != "\ufeff"))
def test_valid_utf8_is_always_utf8(text):
    assert decode(text.encode(), "f", None) == text


@pytest.mark.parametrize("text", ["0𐀀𐀀", "中文 horse horse naïve over слово horse café", "a horse"])
def test_a_stray_nul_does_not_make_utf16(text):
    for cut in range(len(text) + 1):
        stray = f"{text[:cut]}\0{text[cut:]}"
        assert decode(stray.encode(), "f", None) == stray


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("text", [*WESTERN, "a", "中文 😊", "§¶†‡ ©®™ ¿¡"])
def test_a_byte_order_mark_decides(text, encoding):
    data = ("\ufeff" + text).encode(encoding)
    assert decode(data, "f", None) == decode(data, "f", encoding) == text


@pytest.mark.parametrize("text", WESTERN)
def test_windows_1252(text):
    assert decode(text.encode("cp1252"), "f", None) == text


@pytest.mark.parametrize("shift", range(3))
def test_a_large_utf16_file_may_be_sampled_inside_a_pair(shift):
    text = "a" * shift + "so 😊😊" * 160_000
    assert decode(text.encode("utf-16"), "f", None) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Мятный чай растёт в саду у дома, и бабушка заваривает его каждый вечер.", "cp1251"),
        ("日本語の文章を読みます。", "shift_jis"),
        ("明日の朝、図書館で会いましょう。", "iso2022_jp"),
    ],
)
def test_a_sure_guess_is_followed(tmp_path, text, encoding):
    assert decode(text.encode(encoding), "f", None) == text
    page = f'<html><meta charset="{encoding}"><p>{text}'
    assert read(write(tmp_path / "p.html", page, encoding)).texts == [text]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Москва is the capital", "cp1251"),
        ("чай", "cp1251"),
        ("Αθήνα is the capital", "cp1253"),
        ("Łódź is a city", "cp1250"),
        ("北京 is big", "gb18030"),
    ],
)
def test_an_unsure_guess_is_named_and_not_followed(text, encoding):
    with pytest.raises(InputError, match=f"may be {encoding}.*encoding"):
        decode(text.encode(encoding), "f", None)
    assert decode(text.encode(encoding), "f", encoding) == text


def test_terminal_colours_are_no_encoding():
    text = "a \x1b[1mbold\x1b(B word\n" + "plain\n" * 20_000 + "é"
    assert decode(text.encode(), "f", None) == text


def test_a_list_in_utf16_needs_no_mark():
    assert decode("horse\nrider\n".encode("utf-16-le"), "f", None) == "horse\nrider\n"


@pytest.mark.parametrize("sound", ["café", "чай", "中"])
def test_damaged_utf8_is_not_mojibake(sound):
    with pytest.raises(InputError, match="f, line 2: byte 0xFF"):
        decode(f"{sound}\n".encode() + b"a\xffb", "f", None)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(tmp_path, encoding):
    path = write(tmp_path / "c.jsonl", ASCII_LINES + '{"text": "café"}', encoding)
    assert read(path).texts[-1] == "café"


def test_utf8_far_behind_a_stray_byte_is_noticed(tmp_path):
    data = b'{"text": "caf\xe9"}\n' + (ASCII_LINES + '{"text": "thé"}').encode()
    with pytest.raises(InputError, match="mixes UTF-8"):
        read(write(tmp_path / "c.jsonl", data))


def test_a_damaged_byte_costs_one_record(tmp_path):
    data = '{"text": "été"}\n'.encode() + b'{"text": "a\xffb"}\n{"text": "end"}'
    result = read(write(tmp_path / "c.jsonl", data), skip_bad=True)
    assert result.texts == ["été", "end"]
    assert result.batch.bad == ["c.jsonl, line 2: byte 0xFF is not UTF-8"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_without_a_mark(tmp_path, encoding):
    assert read(write(tmp_path / "a.txt", "plain words", encoding)).texts == ["plain words"]


def test_zero_bytes_are_no_text(tmp_path):
    with pytest.raises(InputError, match="full of zero bytes"):
        read(write(tmp_path / "a.txt", b"some words" + bytes(500)))


@pytest.mark.parametrize("encoding", ["klingon", "hex", ""])
def test_an_unknown_encoding(tmp_path, encoding):
    with pytest.raises(UsageError, match="not an encoding"):
        read(write(tmp_path / "a.txt", "a"), encoding=encoding)
    with pytest.raises(UsageError, match="not an encoding"):
        decode(b"a", "f", encoding)


@pytest.mark.parametrize(
    ("text", "label", "encoding"),
    [
        ("Śląsk", "ISO-8859-2", "iso8859-2"),
        ("Άρης", "iso-8859-7", "iso8859-7"),
        ("cœur €", "ISO-8859-15", "iso8859-15"),
        ("한국어", "ISO-2022-KR", "iso2022_kr"),
        ("чай", "x-mac-cyrillic", "mac-cyrillic"),
        ("ไทย", "windows-874", "cp874"),
        ("it’s", "latin1", "cp1252"),
        ("Śląsk", "ISO-8859-2", "utf-8"),
        ("café", "unheard-of", "cp1252"),
    ],
)
@pytest.mark.parametrize(
    "start",
    [
        "<?xml version='1.0' encoding='{}'?><a>",
        '<!DOCTYPE html><!-- <meta charset="koi8-r"> --><META charset={}>',
        '<meta http-equiv="Content-Type" content="text/html; charset={}">',
    ],
)
def test_a_declaration_comes_first_unless_the_bytes_belie_it(start, text, label, encoding):
    page = start.format(label) + text
    assert decode(page.encode(encoding), "f", None) == page


def test_a_declaration_holds_far_into_the_file_and_yields_to_the_option():
    page = '<?xml version="1.0" encoding="ISO-8859-2"?>' + ASCII_LINES + "Śląsk"
    assert decode(page.encode("iso8859-2"), "f", None) == page
    assert decode(page.encode("cp1250"), "f", "cp1250") == page


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("내일 아침 도서관에서 만나요", "iso2022_kr"),
        ("Άνοιξη στην Αθήνα, και όλοι περπατούν στους δρόμους.", "iso8859-7"),
    ],
)
def test_the_iso_encodings_are_told_without_a_declaration(text, encoding):
    assert decode(text.encode(encoding), "f", None) == text
