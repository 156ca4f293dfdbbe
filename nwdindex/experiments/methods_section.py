"""A paragraph for a paper's methods section, from the results of an experiment."""

from collections.abc import Iterable, Iterator
from typing import Any

_MOST_NAMED = 4


def methods_paragraph(results: dict[str, Any]) -> str:
    recipes = [results["recipe"], *results.get("other_recipes", ())]
    sentences = [
        f"Counts are exact, and were made with nwdindex {results['versions']['nwdindex']}."
    ]
    for number, (index, recipe) in enumerate(zip(results["indexes"], recipes, strict=True)):
        sentences += _corpus("The second corpus" if number else "The corpus", index, recipe)
    if units := _units(results):
        sentences.append(f"Terms were counted {_in_words(units)}.")
    return " ".join([*sentences, f"Random choices had the seed {results['seed']}."])


def _corpus(subject: str, index: dict[str, Any], recipe: dict[str, Any]) -> Iterator[str]:
    steps = list(_all_steps(recipe["steps"]))
    sources = list(dict.fromkeys(_source(s) for step in steps for s in step.get("sources", ())))
    if len(sources) > _MOST_NAMED:
        sources[_MOST_NAMED - 1 :] = [f"{len(sources) - _MOST_NAMED + 1:,} other sources"]
    deleted = sum(step.get("documents", 0) for step in steps if step["step"] == "delete")
    yield (
        f"{subject} was built from {_in_words(sources)}"
        + f", less {deleted:,} deleted documents" * bool(deleted)
        + f". It has {index['documents']:,} documents and {index['tokens']:,} tokens, and its "
        f"fingerprint is {index['fingerprint']}."
    )
    settings, policy = recipe["settings"], recipe.get("wikitext_policy")
    if policy:
        yield f"Wiki markup was removed by extraction policy {policy}."
    treatments = [
        f"case {'kept' if settings['keep_case'] else 'folded'}",
        f"accents {'folded' if settings['fold_accents'] else 'kept'}",
        f"Snowball's {settings['stem']} stemmer" if settings["stem"] else "no stemming",
    ]
    rules = settings.get("token_rules", 1)
    yield f"The text was divided by token rules {rules}, with {_in_words(treatments)}."


def _all_steps(steps: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for step in steps:
        yield step
        for merged in step.get("indexes", ()):
            yield from _all_steps(merged)


def _source(source: dict[str, Any]) -> str:
    if "wiki" not in source:
        return "documents given in Python" if source.get("given_by") == "python" else source["name"]
    if "date" in source:
        return f"the {source['wiki']} dump of {source['date']}"
    newest = source.get("newest_revision")
    return f"a dump of {source['wiki']}" + f" with revisions up to {newest}" * bool(newest)


def _units(results: dict[str, Any]) -> list[str]:
    totals: dict[str, dict[float, None]] = {}
    for step in results["steps"]:
        for finding in step["findings"]:
            result = finding["result"] or {}
            if result.get("unit") and isinstance(result.get("n"), int | float):
                totals.setdefault(result["unit"], {})[result["n"]] = None
    return [
        f"by {unit} (N = {' or '.join(f'{n:,.15g}' for n in own)})" for unit, own in totals.items()
    ]


def _in_words(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
