"""Telling which of Snowball's languages a corpus is in, by its commonest words."""

from collections.abc import Callable, Iterable

from nwdindex.text.normalizer import stemming_language

NO_LANGUAGE = "none"
FALLBACK = "english"
"""For a corpus that shows no language, as when its stop words were removed."""

# Six of each language's function words, chosen to part it from its nearest relatives.
_FUNCTION_WORDS = {
    "english": "the of and to is that",
    "arabic": "في من على إلى التي أن",
    "armenian": "է և են որ էր այդ",
    "basque": "eta da zen ere du ez",
    "catalan": "els amb és per que les",
    "danish": "og af er til blev ikke",
    "dutch": "het een van en is op",
    "finnish": "ja on oli että myös ei",
    "french": "le les des et est dans",
    "german": "der die und ist von mit",
    "greek": "και το του της να με",
    "hindi": "के है में की और से",
    "hungarian": "az és hogy egy nem volt",
    "indonesian": "yang dan di dari dengan ini",
    "irish": "agus an na ar sa bhí",
    "italian": "il di che è della per",
    "lithuanian": "ir yra buvo iš kad į",
    "nepali": "र छ हो पनि छन् गरेको",
    "norwegian": "og av er til ble ikke",
    "portuguese": "do da em não uma os",
    "romanian": "și în este cu din pe",
    "russian": "и в не на что с",
    "serbian": "je u se na da su",
    "spanish": "el los y en del una",
    "swedish": "och av är till att för",
    "tamil": "ஒரு மற்றும் இது என்று இந்த ஆகும்",
    "turkish": "ve bir bu ile için olarak",
}


def language_named(name: str) -> str:
    return NO_LANGUAGE if name.lower() == NO_LANGUAGE else stemming_language(name)


def guess_language(frequencies: Callable[[list[str]], Iterable[int]]) -> str | None:
    """The language whose function words are in most documents, if four of its six occur."""
    words = " ".join(_FUNCTION_WORDS.values()).split()
    f = dict(zip(words, frequencies(words), strict=True))
    counts = {name: [f[word] for word in own.split()] for name, own in _FUNCTION_WORDS.items()}
    shown = [name for name, own in counts.items() if own.count(0) <= 2]
    return max(shown, key=lambda name: sum(counts[name]), default=None)
