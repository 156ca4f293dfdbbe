"""Stripping as strings, and what must hold for any input at all."""

import re

from nwdindex.wikitext.stripper import Stripper

GAP = "\ufffc"

# Pieces of markup, from which the property tests and the fuzzer make broken pages.
FRAGMENTS = [
    *"{}[]|=<>!:;*#-'&_/\". \n\r\t\x00\x03\x0faZ7é中😀",
    *["{{", "}}", "{{{", "}}}", "[[", "]]", "-{", "}-", "''", "'''", "||", "!!", "\n\n", "=="],
    *["\n{|", "\n|}", "\n|-", "\n|+", "\n|", "\n!", "\n;", "\n ", "\n----", "colspan=2", "<!--"],
    *["-->", "<ref>", "</ref>", "<ref ", "/>", "<nowiki>", "</nowiki>", "<pre>", "</pre>", "<br>"],
    *["<poem>", "</poem>", "<gallery>", '<gallery caption="', "</gallery>", "<imagemap>", "<sup>"],
    *["</imagemap>", "<source inline>", "</source>", "<rt>", "</rt>", "<b display:none>", "</b>"],
    *["<noinclude>", "<math>", "</math>", "{{nowrap|", "{{convert|", "{{quote|", "{{#if:", "{{!}}"],
    *["{{hlist|", "{{as of|", "{{multiple image|caption1=", "{{nihongo|", "{{subst:", "{{x}}"],
    *["[[File:a.png|", "thumb|", "20px", "alt=", "[[Category:", "[[de:", "[[Bild:", "|]]", "(a)"],
    *["[http://a.example ", "http://", "mailto:", "&amp;", "&#", "&#x1F600;", "&nbsp;", "__TOC__"],
    *["zh-hans:", "zh-tw:", "H|", "=>"],
]


def strip(wikitext, language="en", namespaces=()):
    return Stripper.for_wiki(namespaces, language).strip([wikitext.encode()])[0].decode()


def check_well_formed(page, stripped):
    text = stripped.decode()
    assert not re.search(r"[\x00-\x09\x0b-\x1f]|  |\n\n\n| \n|\n |\A[ \n]|[ \n]\Z", text)
    assert len(stripped) <= 4 * len(page)
