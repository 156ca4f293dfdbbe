"""A paragraph for a paper's methods section, from the results of an experiment."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

_MOST_NAMED = 4

Record = dict[str, Any]


def methods_paragraph(results: Record) -> str:
    recipes = [results["recipe"], *results.get("other_recipes", ())]
    sentences = [
        f"Counts are exact, and were made with nwdindex {results['versions']['nwdindex']}."
    ]
    subjects = ["The first corpus", "The second corpus"] if recipes[1:] else ["The corpus"]
    rules = [
        _rules(recipe) if index["tokens"] else []
        for index, recipe in zip(results["indexes"], recipes, strict=True)
    ]
    are_alike = rules[0] == rules[-1]
    for subject, index, recipe, own in zip(
        subjects, results["indexes"], recipes, rules, strict=True
    ):
        sentences += [*_corpus(subject, index, recipe), *(() if are_alike else own)]
    sentences += [*(rules[0] if are_alike else ()), *_selections(results), *_counting(results)]
    return " ".join([*sentences, f"Random choices had the seed {results['seed']}."])


def _corpus(subject: str, index: Record, recipe: Record) -> Iterator[str]:
    steps = list(_all_steps(recipe["steps"]))
    files = [file for step in steps for file in step.get("sources", ()) if file.get("documents")]
    yield f"{subject} was built from {_in_words(_sources(files)) or 'no source'}."
    deleted = sum(step.get("documents", 0) for step in steps if step["step"] == "delete")
    it = f"After the deletion of {_some(deleted, 'document')}, it" if deleted else "It"
    size = f"{_some(index['documents'], 'document')} "
    size += f"and {_some(index['tokens'], 'token')}" if index["tokens"] else "with tags and no text"
    yield f"{it} has {size}, and its fingerprint is {index['fingerprint']}."


def _rules(recipe: Record) -> list[str]:
    settings, policy = recipe["settings"], recipe.get("wikitext_policy")
    treatments = [
        f"case {'kept' if settings['keep_case'] else 'folded'}",
        f"accents {'folded' if settings['fold_accents'] else 'kept'}",
        f"Snowball's {settings['stem'].title()} stemmer" if settings["stem"] else "no stemming",
    ]
    version = settings.get("token_rules", 1)
    markup = f"Wiki markup was removed by version {policy} of the program's extraction policy."
    return [markup] * bool(policy) + [
        f"The text was divided into words by version {version} of the program's token rules, "
        f"with {_in_words(treatments)}."
    ]


def _all_steps(steps: Iterable[Record]) -> Iterator[Record]:
    for step in steps:
        yield step
        for merged in step.get("indexes", ()):
            yield from _all_steps(merged)


def _sources(files: list[Record]) -> list[str]:
    """The files of a folder are one source, and so are the parts of a dump."""

    def source_of(file: Record) -> tuple[str, bool]:
        if "wiki" in file:
            return _dump(file), False
        if given_by := file.get("given_by"):
            return f"documents given {'in Python' if given_by == 'python' else 'in a pipe'}", False
        return (
            (file["folder"], True) if in_folder[file.get("folder")] > 1 else (file["name"], False)
        )

    in_folder = Counter(file["folder"] for file in files if "folder" in file)
    sources = [
        f"{_some(count, 'file')} in the folder {name}" if is_folder else name
        for (name, is_folder), count in Counter(map(source_of, files)).items()
    ]
    if len(sources) > _MOST_NAMED:
        sources[_MOST_NAMED - 1 :] = [f"{len(sources) - _MOST_NAMED + 1:,} other sources"]
    return sources


def _dump(file: Record) -> str:
    if "date" in file:
        return f"the {file['wiki']} dump of {file['date']}"
    newest = file.get("newest_revision")
    return f"a dump of {file['wiki']}" + f" with revisions up to {newest}" * bool(newest)


def _selections(results: Record) -> Iterator[str]:
    selections = [index["selection"] for index in results["indexes"]]
    for which, own in zip([" of the first", " of the second"], selections, strict=False):
        if own:
            yield (
                f"The analysis{which * (len(selections) > 1)} was restricted to a sub-corpus of "
                f"{_some(own['documents'], 'document')} ({'; '.join(own['conditions'])})."
            )
    narrower = sum(step["selection"] != selections[0] for step in results["steps"])
    if narrower == 1:
        yield "One step was restricted to a sub-corpus of its own, which is given with its results."
    elif narrower:
        yield f"{narrower} steps had sub-corpora of their own, which are given with their results."


def _counting(results: Record) -> Iterator[str]:
    answers = [found["result"] or {} for step in results["steps"] for found in step["findings"]]
    totals: dict[str, dict[str, None]] = {}
    for answer in answers:
        if answer.get("unit") and isinstance(answer.get("n"), int | float):
            totals.setdefault(answer["unit"], {})[f"{answer['n']:,.15g}"] = None
    if units := [f"by {unit} (N = {_in_words(list(own), 'or')})" for unit, own in totals.items()]:
        yield f"Terms were counted {_in_words(units)}."

    answers = [answer.get("series", [answer])[0] for answer in answers]
    ways: Counter[str] = Counter()
    for answer in answers:
        if layer := answer.get("layer"):
            ways[f"terms were read in the layer {layer}"] += 1
        if language := answer.get("inflections"):
            given_by = f"as given by {answer.get('lemmatizer') or 'its stem'}"
            ways[f"a word stood for all its {language.title()} inflections, {given_by}"] += 1
    for way, count in ways.items():
        yield f"{'Throughout' if count == len(answers) else 'In some steps'}, {way}."
    sets = {name: digest for own in answers for name, digest in own.get("concepts", {}).items()}
    if lexicons := [f"{name} (digest {digest[:12]})" for name, digest in sets.items()]:
        yield f"Concepts were those of the lexicon{'s' * (len(sets) > 1)} {_in_words(lexicons)}."


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _in_words(items: list[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
