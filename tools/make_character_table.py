"""Print nwdindex/text/characters.txt. Run it on Python 3.11, whose Unicode is 14.0."""

import itertools
import sys
import unicodedata


def code_points(ranges: str) -> set[int]:
    bounds = ([int(bound, 16) for bound in item.split("-")] for item in ranges.split())
    return {code for pair in bounds for code in range(pair[0], pair[-1] + 1)}


SPECIAL = {
    "LINE_FEED": code_points("A"),
    "CARRIAGE_RETURN": code_points("D"),
    "SPACE": code_points("9 B C 20 85 A0 1680 2000-200A 2028 2029 202F 205F 3000"),
    "ZERO_WIDTH_SPACE": code_points("200B"),
    "OBJECT": code_points("FFFC"),
    "IGNORED": code_points(
        "AD 200C 200D 2060 FEFF"  # soft hyphen and joiners
        " 61C 200E 200F 202A-202E 2066-2069"  # direction marks
        " 180B-180D 180F FE00-FE0F E0100-E01EF"  # variation selectors
        " 640 64B-652 670"  # Arabic
        " 591-5BD 5BF 5C1 5C2 5C4 5C5 5C7 FB1E"  # Hebrew
    ),
    "MARK": code_points("FF9E FF9F"),
    "STOP": code_points("21 2E 3F 2026 203C 203D 2047-2049"),
    "HARD_STOP": code_points("589 61F 6D4 964 965 104B 1362 1367 17D4 3002 FF01 FF0E FF1F FF61"),
    "COMMA": code_points("2C 3A 3B"),
}
UNSPACED = code_points(
    "3005 303B 3400-4DBF 4E00-9FFF F900-FAFF 16FE3 20000-3FFFF"  # Han
    " 3040-30FF 31F0-31FF FF66-FF9D 1AFF0-1B16F"  # kana
    " E00-EFF 1780-17FF 1000-109F A9E0-A9FF AA60-AA7F"  # Thai, Lao, Khmer, Myanmar
)


def classify(code: int) -> str:
    for name, members in SPECIAL.items():
        if code in members:
            return name
    category = unicodedata.category(chr(code))
    if category[0] == "L":
        return "UNSPACED" if code in UNSPACED else "LETTER"
    return "MARK" if category[0] == "M" else {"Nd": "DIGIT", "Nl": "NUMERAL"}.get(category, "OTHER")


def classify_with_case(code: int) -> str:
    by_case = {"Lu": "UPPER", "Lt": "UPPER", "Ll": "LOWER"}
    return by_case.get(unicodedata.category(chr(code))) or classify(code)


if __name__ == "__main__":
    if unicodedata.unidata_version != "14.0.0":
        sys.exit(__doc__)
    for name, codes in itertools.groupby(range(sys.maxunicode + 1), classify_with_case):
        print(f"{next(codes):X} {name}")
