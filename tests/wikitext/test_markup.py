"""One table for each kind of markup. In the expected text, ~ is a gap and ¶ a blank line."""

import pytest

from tests.support.wikitext import GAP, strip

LINKS = [
    ("[[mule]]s and [[Donkey|ass]]es", "mules and asses"),
    ("un[[tie]]d", "untied"),
    ("[[a|b|c]]", "b|c"),
    ("[[Pear (fruit)|]], [[Help:Paris, Texas|]]", "Pear, Paris"),
    ("[[:Category:Owls]] [[:fr:Hibou|owl]] [[:File:A.png|a map]]", "Category:Owls owl a map"),
    ("[[wikt:oar|oars]] [[Alien: Isolation]] [[en:Oar|it]]", "oars Alien: Isolation it"),
    ("a[[Category:B|key]]c [[category : d]] [[zh-min-nan:E]] [[DE:F|g]]", "a c"),
    ("a\n[[Category:B]]\nc", "a c"),
    ("hear [[Media:A.ogg|it]] or [[Media:B.ogg]] now", "hear it or ~ now"),
    ("[[[a]]]", "[a]"),
    ("''[[a|''b'']]''s", "bs"),
    ("[[!!!]] play", "!!! play"),
    ("[[a{{!}}b]] [[{{x}}|c]]", "b c"),
]
IMAGES = [
    ("a [[File:B.jpg|thumb|c [[d|e]]f]] g", "a¶c ef¶g"),
    ("[[image:B.jpg|A cap|thumb|upright=1.2|x20px|20x30 px|upright 2|alt=c|link=D]]", "A cap"),
    ("[[File:B.jpg|frame|E = mc, 20 years on]]", "E = mc, 20 years on"),
    ("[[File:B.jpg|thumb|1914]]", "1914"),
    ("[[File:B.jpg|thumb|by [http://c.example D]]] e", "by D¶e"),
    ("[[File:B.jpg|thumb|c\nd{{lang|fr|e}}<ref>f|g</ref>]]", "c de"),
    ("[[File:B.jpg|thumb|c\n{| border=1\n|d||e\n|}\n|left]]", "c¶d¶e"),
    ("an [[File:B.svg|20px|tooltip]] icon", "an ~ icon"),
    ("[[File:B.jpg|thumb|left]]a", "a"),
    ("a<gallery>\nB.jpg|c [[d|e]]|alt=f\nFile:G.jpg\nH.png|{{small|i}}\n</gallery>j", "a¶c e¶i¶j"),
    ('<gallery caption="a {{efn|b}} [[c]]" widths=9px>\nD.jpg|e\n</gallery>', "a c¶e"),
    ("<imagemap>\nFile:A.png|thumb|b\nrect 0 0 9 9 [[C|d]]\ndesc none\n</imagemap>", "b"),
]
TEMPLATES = [
    ("a{{unknown|b}}c {{x}} {{y}} d", "a~c ~ d"),
    ("a\n{{unknown\n|b=c\n}}\nd", "a¶d"),
    ("a {{Infobox owl|b={{nowrap|c}}}} d", "a¶d"),
    ("a{{sfn|B|1}}c{{Citation_needed|date=x}}. D{{#tag:ref|e}} f", "a c. D f"),
    ("3{{efn|a}}.5", "3 .5"),
    ("sun{{anchor|a}}dial{{nbsp}}8", "sundial 8"),
    ("{{ Template:NoWrap |a [[b|c]]}} {{nowrap|1= d=e }} {{nowrap|f=g}} h", "a c d=e ~ h"),
    ("{{lang|fr|italic=no|oui}} {{lang|fr|text=non}} {{transl|ar|DIN|la}}", "oui non la"),
    ("a {{lang-ru|да}}", "a ~ да"),
    ("{{convert|5|km|mi|0}} a {{cvt|1|to|-2|C|F}} b", "5 km ~ a 1 to -2 C ~ b"),
    ("{{convert|6|ft|2|in|m}} a {{convert|3|ha|km2|1}} b", "6 ft 2 in ~ a 3 ha ~ b"),
    ("{{nihongo|tea|茶|cha}} {{nihongo||茶|cha}}", "tea (茶, cha) cha (茶)"),
    ("a{{blockquote|text=b|author=C}}d", "a¶b¶C¶d"),
    ("{{hlist|a|b|class=c}}{{plainlist|\n* d\n* e}}", "a¶b¶d¶e"),
    ("{{multiple image|image1=A.jpg|caption1=b|caption_align=c|caption2=d}}", "b¶d"),
    ("{{gallery|A.jpg|b|File:C.png|d}}", "b¶d"),
    ("{{chem|H|2|O}} 3{{frac|1|2}} ''Ra''{{'s}}", "H2O 3 1⁄2 Ra's"),
    ("{{as of|2020}}, a {{As of|2020|5}}", "As of 2020, a As of ~ 2020"),
    ("{{ship|HMS|Ra|1765}} {{ship||Ra}} {{ship|HMS|Ra|1765| 2 }} a", "HMS Ra (1765) Ra Ra a"),
    (
        "{{sms|Ra}} {{USS|Ra|CV-6|6}} {{USS|Ra|CV-6|3=2}} {{MV|Ra|7|22}}",
        "SMS Ra USS Ra Ra MV Ra (7)",
    ),
    ("a {{sclass|Ra|cruiser}} in {{closed-open|0,1}}", "a Ra-class cruiser in [0,1)"),
    ("{{FORMATNUM:12|R}} {{formatnum:{{x|1}}}} a", "12 ~ a"),
    ("{{#if:x|a|b}} {{#if: |c|d}} e{{#if:|f}}g {{#if:{{x}}|h|i}} j", "a d eg ~ j"),
    ("a {{#expr:1+2}} b {{#invoke:c|d}} e {{CURRENTYEAR}} f", "a ~ b ~ e ~ f"),
    ("{{{a|b}}} {{{c}}} d {{nowrap|{{{e|f}}}}}", "b ~ d f"),
    ("{{nowrap<!-- | -->|a<!-- }} -->b}}", "ab"),
]
TABLES = [
    (
        "a\n{| id=b\n|+ id=c | d\n|- id=e\n! f !! id=g | h\n|-\n|i||id=j|k\nl\n|}m",
        "a¶d¶f¶h¶i¶k l¶m",
    ),
    ("{|\n|a\n:{| id=b\n|c\n|}\n|d\n|}", "a¶c¶d"),
    ("{|\n| [[a|b]] | c || {{lang|fr|d}} || <nowiki>e|f</nowiki>\n|}", "b | c¶d¶e|f"),
    ("{{table start}}\n|-\n! scope=row | a\n| b || c\n{{end}}", "a¶b¶c"),
    ("{|\n| colspan=2 {{yes}} || style=a:{{b}} id=c | d || rowspan=2 {{e}}\n|}", "Yes¶d"),
    ("{|\n| {{center|a}} || id=b | c\n|}", "a¶c"),
    ("<table><tr><th id=a>b<td>c</td></tr></table>d", "b¶c¶d"),
    ('{|\n|<span style="display:none">007</span>7\n|}', "7"),
]
LINES = [
    ("a\nb\n\n\n\nc\n \nd", "a b¶c¶d"),
    ("a\r\nb\r\n\r\n== c ==\r\nd\te", "a b¶c¶d e"),
    ("a\n===b=== <!-- c -->\nd\n= e\nf", "a¶b¶d = e f"),
    ("a\n* b\n*# c\n: d\ne", "a¶b¶c¶d¶e"),
    ("; a : b: c\n; [[d:e]] [http://f.example g:h]: i", "a¶b: c¶d:e g:h¶i"),
    ("a\n b\n c\nd", "a¶b\nc¶d"),
    ("a\n-----b", "a¶b"),
    ("a\n <!-- b -->\nc\n<ref>d</ref>\ne", "a c e"),
    ("a<br>b<BR clear=all />\nc</br>d<br><br>e", "a\nb\nc\nd¶e"),
    ("a<poem>\nb\n[[c]]\n\nd</poem>e\nf", "a¶b\nc¶d¶e f"),
]
TAGS = [
    ('a<ref name="b<c/d">e</REF >f<ref name=g/>, h<references>i</references>', "a f, h"),
    ("a<math>{{</math>b}} <chem>c</chem> d<timeline>e</timeline>f", "a~b}} ~ d¶f"),
    ('s<span\nclass="a">u</span><b>n</b><templatestyles src="b"/>ny', "sunny"),
    ("a<div>b</div>c<blockquote>d</blockquote>e<li>f", "a¶b¶c¶d¶e¶f"),
    ("a < b, c<d, List<T> e", "a < b, c<d, List<T> e"),
    ("H<sub>2</sub>O 1<sup>st</sup> 10<sup>3</sup>", "H2O 1st 10 3"),
    ("a<includeonly>b</includeonly>c<noinclude>d</noinclude><onlyinclude>e</onlyinclude>", "acde"),
    (
        "<nowiki>* [[a]] ''b'' <ref> <!-- &lt; __TOC__</nowiki>",
        "* [[a]] ''b'' <ref> <!-- < __TOC__",
    ),
    ("[<nowiki/>[a]] b'<nowiki/>'c", "[[a]] b''c"),
    ("a<pre>#b {{c}}\n<nowiki>d</nowiki> &amp;</pre>e", "a¶#b {{c}}\nd &¶e"),
    ("a<syntaxhighlight lang=c>b[[0]];\n&amp;</syntaxhighlight>c", "a¶b[[0]];\n&amp;¶c"),
    ("a <syntaxhighlight lang=c inline>b</syntaxhighlight> c", "a b c"),
    ("<ruby>漢<rp>(</rp><rt>かん</rt><rp>)</rp></ruby>字", "漢字"),
]
INLINE = [
    ("''a'''b'''''c '''''d''''' e''''f'''", "abc d e'f"),
    ("''Ra'''s crew", "Ra's crew"),
    ("'''a''' de l'''eau''", "a de l'eau"),
    ("&Eacute;&eacute;&#233;&#xE9;&#X1F600;&euro;", "Éééé😀€"),
    ("a&nbsp;b&#10;&#10;c &amp;lt; &#91;&#91;d]]", "a b c &lt; [[d]]"),
    ("R&D &no; &#0; &#xD800; &#99999999999999999999;", None),
    ("a__NOTOC__ __noeditsection__b __init__ __KEIN_INHALTSVERZEICHNIS__", "a b __init__"),
    ("a [https://b.example/?c=d ''e'' f]g [//h.example i] [ftp://j.example] k", "a e fg i ~ k"),
    ("a (HTTP://b.example/c), d mailto:e@f.example. G", "a (~), d ~ . G"),
    ("a http://b.example&nbsp;c [[d|https://e.example]] f", "a ~ c ~ f"),
    ("見るhttp://a.example。次", "見る~。次"),
    ("the news: a [b] c:d", None),
]
UNCLOSED = [
    ("a {{b|c\n\n[[d|e]] {{nowrap|f}}", "a {{b|c¶e f"),
    ("a [[b\n\nc]] [[d|e [[f]]", "a [[b¶c]] [[d|e f"),
    ("a {{b\n\nc }} d", "a {{b¶c }} d"),
    ("a }} ]] </div> </ref> b", "a }} ]]¶b"),
    ("a<ref>b\n\nc<math>d\n\n<nowiki>[[e]]<gallery>f", "a b¶c~d¶e¶f"),
    ("a <span b\n\nc > d", "a <span b¶c > d"),
    ("a [http://b.example c\nd] e", "a ~ c d] e"),
    ("{|\n|a\n== b ==\nc", "a¶b¶c"),
    ("'''a\nb", "a b"),
    ("<gallery>\nA.jpg|b <!-- c\n</gallery>d<poem>e<ref>f</poem>g<ref>h</ref>", "b¶d¶e f¶g"),
    ("{{nowrap|a -{ b}} c", "a -{ b c"),
    ("a <!-- b\n\nc", "a"),
]


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [*LINKS, *IMAGES, *TEMPLATES, *TABLES, *LINES, *TAGS, *INLINE, *UNCLOSED],
)
def test_shows_what_a_reader_sees(wikitext, expected):
    assert strip(wikitext).replace(GAP, "~").replace("\n\n", "¶") == (expected or wikitext)
