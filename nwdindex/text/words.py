"""The words that decide whether a full stop ends a sentence, in each version of the rules."""

from collections import defaultdict
from collections.abc import Iterable

(
    NEVER_LAST,  # Dr. Smith
    BEFORE_A_NUMBER,  # No. 5
    BEFORE_A_BRACKET,  # etc. (see below)
    SELDOM_LAST,  # Acme Inc. CEO: as after an initial, only an opener starts a sentence
    UNIT,  # 50 ms. Then
    OPENER,  # vitamin C. The
    BEFORE_AN_ORDINAL,  # der 2. Weltkrieg
    AFTER_AN_ORDINAL,  # 9. Juni
    ET,  # "al" is seldom last after it, and is a word of Dutch and Turkish otherwise
    AL,
) = (1 << bit for bit in range(10))


def _both_cases(words: str) -> list[str]:
    return [*words.split(), *words.title().split()]


def _all_cases(words: str) -> list[str]:
    return [*_both_cases(words), *words.upper().split()]


def _roles(*lists: tuple[int, Iterable[str]]) -> dict[str, int]:
    roles: dict[str, int] = defaultdict(int)
    for role, words in lists:
        for word in words:
            roles[word] |= role
    return dict(roles)


# In capitals alone these would be acronyms that do end sentences: MS, DR, FT.
_TITLES = """
    adm approx brig capt cf cmdr col cpl dr dra fr ft gen gov hon lt maj messrs mlle mme mr mrs ms
    mt pres prof pvt rep rev sen sgt sr sra srta st ste viz vs bzw hr vgl"""
_NUMBERED = """
    art ca ch chap ed eq est fig figs fl no nos nr op pp sec vol vols
    jan feb mar apr jun jul aug sep sept oct nov dec"""
_OPENERS = """
    After Although As At But During For He Her His However If In It Its On She That The Their
    There These They This We When While"""
_LISTS_1 = (
    (NEVER_LAST, _both_cases(_TITLES)),
    (BEFORE_A_NUMBER, _all_cases(_NUMBERED)),
    (OPENER, _OPENERS.split()),
)

_MORE_TITLES = """
    asst atty drs insp msgr supt incl excl bspw evtl ggf hl inkl insb sog zzgl dott dña ing mgr doç
    проф ул акад"""
_MORE_NUMBERED = """
    abb abs aufl bd eqs eqn geb gest kap núm pág para pg pt ref refs sect suppl tab tel okt dez
    рис стр табл ок"""
_SELDOM_LAST = "Assn Ave Blvd Bros Co Corp Dept Inc INC Jr Ltd LTD Mfg Pty Univ"
_UNITS = "d ft g h hr l m ms mt s t y A C F J K L M N T U V W"
_MORE_OPENERS = """
    About According All Also Among An And Another Because Before Both By Despite Each Finally From
    Furthermore Here How Later Many Meanwhile Moreover Most My Nevertheless Now Once One Only Other
    Our Several Since Some Such Then Therefore Those Though Thus Today Under What Where Which Who
    Why With Yet You Your
    Aber Auch Bei Dabei Danach Das Dem Den Der Die Dies Diese Dieser Ein Eine Er Es Ich Im Mit
    Nach Seit Sie Wir Après Ce Ces Cette Dans Elle Il Ils Les Mais Nous Une En Esta Este
    Pero Una Он Она Они Но После Это"""
_GERMAN_DETERMINERS = """
    am beim im ins vom zum zur das dem den der des die einem einen einer eines jedem jeden jeder
    ihr ihre ihrem ihren ihrer ihres sein seine seinem seinen seiner seines"""
_COUNTED_BY_ORDINALS = """
    Januar Jänner Februar März April Mai Juni Juli August September Oktober November Dezember
    Jan Feb Febr Apr Aug Sep Sept Okt Nov Dez Jahrhundert Jahrhunderts Jh Jahrtausend Jahrtausends
    Jahrestag Geburtstag Lebensjahr Auflage Aufl Band Klasse Platz Rang Runde Spieltag Minute Stock
    Liga Bundesliga Weltkrieg Weltkriegs Armee Division Dünya"""

ROLES_1 = _roles(*_LISTS_1)
ROLES_2 = _roles(
    *_LISTS_1,
    (NEVER_LAST, _both_cases(_MORE_TITLES)),
    (BEFORE_A_NUMBER, _both_cases(_MORE_NUMBERED)),
    (BEFORE_A_BRACKET, ["etc", "usw", "resp", "sp", "spp"]),
    (SELDOM_LAST, _SELDOM_LAST.split()),
    (ET, ["et"]),
    (AL, ["al"]),
    (UNIT, _UNITS.split()),
    (OPENER, _MORE_OPENERS.split()),
    (BEFORE_AN_ORDINAL, _both_cases(_GERMAN_DETERMINERS)),
    (AFTER_AN_ORDINAL, _COUNTED_BY_ORDINALS.split()),
)
del ROLES_2["sen"], ROLES_2["hon"]  # pronouns of Finnish, Turkish and Swedish
