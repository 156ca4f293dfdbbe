"""What a file that fits no layout holds, and a layout to start from."""

import re
from collections import Counter

from nwdindex.errors import option

_START_TAG = re.compile(r"<(?:[\w.-]+:)?([^\W\d][\w.-]*)([^<>]*)>([^<]*)")
_ATTRIBUTE = re.compile(r'([\w.-]+)="([^"]*)"')


def elements_in(head: bytes) -> str:
    names = Counter(name for name, _, _ in _START_TAG.findall(head.decode(errors="replace")))
    return ", ".join(name for name, _ in names.most_common(20))


def unknown_xml(head: bytes, is_brief: bool) -> str:
    """Completes "FILE is …"."""
    tags = _START_TAG.findall(head.decode(errors="replace").replace("<![CDATA[", ""))
    counts = Counter(name for name, _, _ in tags)
    if is_brief or not tags:
        return "XML that fits no layout: name the file by itself to see what it holds"
    words: Counter[str] = Counter()
    for name, attributes, text in tags:
        words[name] += 2 * len(text.split())  # An attribute is likelier to be a label.
        for attribute, value in _ATTRIBUTE.findall(attributes):
            words[f"{name}/@{attribute}"] += len(re.findall(r"(?<!\S)[^\W\d]{2,}\b", value))
    text = words.most_common(1)[0][0]
    # The outermost element that recurs, and no more often than the text, may be the document.
    most = counts[text.partition("/")[0]]
    document = next((name for name, count in counts.items() if 1 < count <= most), tags[0][0])
    return (
        f"XML that fits no layout. Its elements are among: {elements_in(head)}. Most of its first "
        f"words are in {text}. Pass {option('record', document)} with "
        f"{option('text_field', text.split('@')[-1])}, or save the lines below as mine.toml and "
        f"pass {option('format', 'mine.toml')}. Check either with extract before you build.\n\n"
        f'engine = "xml"\ndocument = "{document}"\ntext = "descendant-or-self::{text}"\n'
    )
