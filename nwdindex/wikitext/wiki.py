"""Gathers the names that are markup on one wiki."""

import functools
import html.entities
import tomllib
from importlib import resources
from typing import Any

from nwdindex.errors import UsageError
from nwdindex.kernels.arrays import Bytes, I64s
from nwdindex.wikitext import links, names, tags
from nwdindex.wikitext.patterns import compile_rules
from nwdindex.wikitext.policy import POLICY_VERSION
from nwdindex.wikitext.templates import NAME_FOLLOWS
from nwdindex.wikitext.variants import VARIANT_VALUES

_NAMESPACE_KINDS = {-2: links.MEDIA, 6: links.FILE, 14: links.CATEGORY}
_TEMPLATE_NAMESPACE = 10
_PAGE_KINDS = ("", "User", "Project", "File", "MediaWiki", "Template", "Help", "Category")
CANONICAL_NAMESPACES = {
    -2: "Media",
    -1: "Special",
    **{2 * n: kind for n, kind in enumerate(_PAGE_KINDS) if kind},
    **{2 * n + 1: f"{kind} talk" if kind else "Talk" for n, kind in enumerate(_PAGE_KINDS)},
}
_SISTERS = "b c commons d m meta mw n q s species v voy w wikisource wikt wiktionary"
_EXTENSIONS = (
    "bmp djvu flac gif jpeg jpg mid midi mp3 mp4 mpeg mpg oga ogg ogv opus pdf png stl svg tif tiff"
    " wav webm webp xcf"
)
_SCHEMES = (
    "// ftp:// ftps:// git:// gopher:// http:// https:// irc:// ircs:// mms:// nntp:// sftp://"
    " ssh:// svn:// telnet:// geo: magnet: mailto: news: sip: tel: urn: xmpp:"
)
SISTERS, EXTENSIONS, SCHEMES = (tuple(words.split()) for words in (_SISTERS, _EXTENSIONS, _SCHEMES))


@functools.cache
def read_table(name: str) -> dict[str, Any]:
    return tomllib.loads(resources.files("nwdindex.wikitext").joinpath(name).read_text("utf-8"))


@functools.lru_cache(maxsize=16)
def build_tables(
    namespaces: tuple[tuple[int, str], ...], language: str, policy: int, prefix: str | None = None
) -> tuple[I64s, Bytes]:
    """The trie of names, and the program of the template rules.

    `prefix` is what links call this wiki, if not by its language.
    """
    language = "en" if language in ("", "simple", "en-simple") else language
    words = read_table("languages.toml")
    if not 1 <= policy <= POLICY_VERSION:
        raise UsageError(f"this release has wikitext policies 1 to {POLICY_VERSION}, not {policy}")
    policies = [rules for n, rules in read_table("templates.toml").items() if int(n) <= policy]
    templates, program = compile_rules(
        rule
        for scope in ("all", language)
        for rules in policies
        for rule in rules.get(scope, {}).items()
    )
    templates |= {f"{name}:*": templates["formatnum:*"] for name in words["formatnum"]}
    local = [name for key, name in namespaces if key == _TEMPLATE_NAMESPACE and name]
    for start in ("template", "subst", "safesubst", "msg", *local):
        templates[f"{start}:*"] = NAME_FOLLOWS

    # Later entries win: what the dump says of itself outranks the pooled words.
    meanings = [
        (SISTERS, links.ORDINARY),
        (words["media"], links.MEDIA),
        (words["file"], links.POOLED + links.FILE),
        (words["category"], links.POOLED + links.CATEGORY),
        (words["languages"], links.LANGUAGE),
        ([prefix or language], links.OWN_LANGUAGE),
        (["file", "image"], links.FILE),
        (["category"], links.CATEGORY),
        *(([name], _NAMESPACE_KINDS.get(key, links.ORDINARY)) for key, name in namespaces),
    ]
    prefixes = {
        spelling: kind
        for group, kind in meanings
        for word in filter(None, group)
        for spelling in (word.lower(), word)
    }

    options = {
        word + "*" * word.endswith("="): kind
        for kind, group in ((links.PLACEMENT, "options"), (links.FRAME, "frames"))
        for word in words[group]
    }
    entities = {
        name.removesuffix(";"): ord(characters[0])
        for name, characters in html.entities.html5.items()
    }
    roots = {
        names.TEMPLATE: templates,
        names.TAG: tags.TAG_VALUES,
        names.ATTRIBUTE: tags.ATTRIBUTE_VALUES,
        names.PREFIX: prefixes,
        names.EXTENSION: dict.fromkeys(EXTENSIONS, 1),
        names.SCHEME: {f"{scheme}*": 1 for scheme in SCHEMES},
        names.SWITCH: {f"__{word}__*": 1 for word in words["switches"]},
        names.VARIANT: VARIANT_VALUES,
        names.ENTITY: entities,
        names.OPTION: options,
        names.MEASURE: dict.fromkeys(words["measures"], links.PLACEMENT),
    }
    return names.build_names(roots), program
