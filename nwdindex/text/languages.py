"""The languages that have inflections, and telling a corpus's by its commonest words."""

from collections.abc import Callable, Iterable

import Stemmer

from nwdindex.errors import UsageError

NO_LANGUAGE = "none"
FALLBACK = "english"
"""For a corpus that shows no language, as when its stop words were removed."""
BY_RULE = ":snowball"
"""After a language's name, it asks for Snowball's stems even where there is a dictionary."""

_CODES = """albanian:sq ancient-greek:grc arabic:ar armenian:hy asturian:ast bulgarian:bg catalan:ca
    croatian:hbs czech:cs danish:da dutch:nl english:en esperanto:eo estonian:et finnish:fi
    french:fr galician:gl georgian:ka german:de greek:el hebrew:he hindi:hi hungarian:hu
    icelandic:is indonesian:id irish:ga italian:it latin:la latvian:lv lithuanian:lt
    luxembourgish:lb macedonian:mk malay:ms malayalam:ml manx:gv middle-english:enm
    northern-sami:se norwegian:nb nynorsk:nn persian:fa polish:pl portuguese:pt romanian:ro
    russian:ru scottish-gaelic:gd serbian:hbs slovak:sk slovene:sl spanish:es swahili:sw swedish:sv
    tagalog:tl turkish:tr ukrainian:uk welsh:cy"""
DICTIONARIES = dict(pair.split(":") for pair in _CODES.split())
"""simplemma's code for each language that it covers."""

# Six of each language's function words, chosen to part it from its nearest relatives.
_FUNCTION_WORDS = {
    "english": "the of and to is that",
    "arabic": "في من على إلى التي أن",
    "armenian": "է և են որ էր այդ",
    "basque": "eta da zen ere du ez",
    "bulgarian": "се да от за е че",
    "catalan": "els amb és per que les",
    "czech": "se na že pro jako byl",
    "danish": "og af er til blev ikke",
    "dutch": "het een van en is op",
    "estonian": "ja on ei et oli ning",
    "finnish": "ja on oli että myös ei",
    "french": "le les des et est dans",
    "galician": "unha non do da polo cunha",
    "georgian": "და არის რომ ამ იყო ეს",
    "german": "der die und ist von mit",
    "greek": "και το του της να με",
    "hebrew": "של את על הוא עם לא",
    "hindi": "के है में की और से",
    "hungarian": "az és hogy egy nem volt",
    "icelandic": "og í að á sem við",
    "indonesian": "yang dan di dari dengan ini",
    "irish": "agus an na ar sa bhí",
    "italian": "il di che è della per",
    "latin": "est cum quod sed ut quae",
    "latvian": "un ir ar no par uz",
    "lithuanian": "ir yra buvo iš kad į",
    "macedonian": "се да од во за со",
    "nepali": "र छ हो पनि छन् गरेको",
    "norwegian": "og av er til ble ikke",
    "persian": "و در به از که این",
    "polish": "w się z na nie że",
    "portuguese": "do da em não uma os",
    "romanian": "și în este cu din pe",
    "russian": "и в не на что с",
    "serbian": "je u se na da su",
    "slovak": "sa na že pre ako bol",
    "slovene": "je in se na ki tudi",
    "spanish": "el los y en del una",
    "swahili": "na ya wa kwa ni katika",
    "swedish": "och av är till att för",
    "tagalog": "ang ng sa na mga ay",
    "tamil": "ஒரு மற்றும் இது என்று இந்த ஆகும்",
    "turkish": "ve bir bu ile için olarak",
    "ukrainian": "і в не на що з",
    "welsh": "yn mae ei yr wedi gan",
}


def language_named(name: str) -> str:
    stemmers = Stemmer.algorithms()
    known = sorted({*DICTIONARIES, *stemmers})
    if name.lower() not in (NO_LANGUAGE, *known, *(own + BY_RULE for own in stemmers)):
        raise UsageError(
            f"there is no dictionary and no stemmer for {name!r}: choose from {', '.join(known)}"
        )
    return name.lower()


def by_rule(language: str) -> str:
    return language + BY_RULE if language in Stemmer.algorithms() else language


def guess_language(frequencies: Callable[[list[str]], Iterable[int]]) -> str | None:
    """The language whose function words are in most documents, if four of its six occur."""
    words = " ".join(_FUNCTION_WORDS.values()).split()
    f = dict(zip(words, frequencies(words), strict=True))
    counts = {name: [f[word] for word in own.split()] for name, own in _FUNCTION_WORDS.items()}
    shown = [name for name, own in counts.items() if own.count(0) <= 2]
    return max(shown, key=lambda name: sum(counts[name]), default=None)
