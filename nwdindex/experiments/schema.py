"""What an experiment file may say. Anything else in it is an error."""

import difflib
import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct, field

from nwdindex.corpus.containers.decoding import decode
from nwdindex.errors import InputError, LimitError
from nwdindex.query.parser import parse_query
from nwdindex.search.fields import Typed, parse_where
from nwdindex.search.unit import Unit

MOST_BYTES = 4 << 20

Terms = Annotated[list[str], Meta(min_length=1)]
Pairs = Annotated[list[tuple[str, str]], Meta(min_length=1)]
Groups = Annotated[dict[str, Terms], Meta(min_length=1)]
Count = Annotated[int, Meta(ge=1)]
Size = Annotated[int, Meta(ge=0)]
Value = Any  # msgspec cannot tell TOML's dates from its strings in a union


class Table(Struct, forbid_unknown_fields=True, kw_only=True):
    def __post_init__(self) -> None:
        if (unit := getattr(self, "unit", None)) is not None:
            Unit.parse(unit)


class MethodSettings(Table, kw_only=True):
    name: Literal["nwd", "profile", "context", "lsa", "blend"] = "nwd"
    unit: str | None = None


class Selecting(Table, kw_only=True):
    """An experiment, or one of its steps, may count in a sub-corpus."""

    where: str | list[str] | dict[str, Value] | None = None
    """Conditions as the command line writes them, or a table of fields and their values."""
    within: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.selection()

    def selection(self) -> dict[str, Any]:
        """The arguments of `Index.select`."""
        given = self.where or []
        if isinstance(given, dict):
            where = {k: Typed(v) if isinstance(v, str) else v for k, v in given.items()}
        else:
            where = dict(parse_where([given] if isinstance(given, str) else given))
        return {"where": where, "within": None if self.within is None else parse_query(self.within)}


class Step(Selecting, tag_field="kind", kw_only=True):
    title: str
    paper: str = ""
    """What the paper found, to stand beside our result."""


class MethodStep(Step, kw_only=True):
    """A step that is done once by each of its methods."""

    methods: Annotated[list[MethodSettings], Meta(min_length=1)] = field(
        default_factory=lambda: [MethodSettings()]
    )


class Distances(MethodStep, tag="distances", kw_only=True):
    terms: Annotated[list[str], Meta(min_length=2, max_length=200)]


class Cluster(MethodStep, tag="cluster", kw_only=True):
    terms: list[str] = field(default_factory=list)
    groups: dict[str, Terms] = field(default_factory=dict)
    """More terms, which are expected to come together. The search does not see the groups."""


class Classify(MethodStep, tag="classify", kw_only=True):
    train: Groups
    test: Groups
    anchors: Terms | None = None


class Match(MethodStep, tag="match", kw_only=True):
    known: list[tuple[str, str]] = field(default_factory=list)
    pairs: Pairs
    """The right answer. The search gets each side in alphabetical order."""
    two_indexes: bool = False


class Evaluate(MethodStep, tag="evaluate", kw_only=True):
    file: str
    columns: tuple[str | int, ...] = ()


class Wordnet(MethodStep, tag="wordnet", kw_only=True):
    trials: Count = 100
    min_documents: Count = 10


class CountingStep(Step, kw_only=True):
    unit: str = "document"


class Growth(CountingStep, tag="growth", kw_only=True):
    pairs: Pairs
    shares: Annotated[list[Annotated[float, Meta(gt=0, le=1)]], Meta(min_length=1)]


class Sensitivity(CountingStep, tag="sensitivity", kw_only=True):
    pairs: Pairs
    factors: Annotated[list[Annotated[float, Meta(ge=1, le=1e30)]], Meta(min_length=1)]


class ScoringStep(CountingStep, kw_only=True):
    score: Literal["near", "and"] = "near"
    reach: Count = 10


class Choice(Table, kw_only=True):
    problem: str
    choices: Annotated[list[str], Meta(min_length=2)]
    answer: str | None = None


class Choose(ScoringStep, tag="choose", kw_only=True):
    questions: Annotated[list[Choice], Meta(min_length=1)]


class Orientation(ScoringStep, tag="orientation", kw_only=True):
    terms: Terms
    positive: Terms
    negative: Terms


class StudyStep(Step, kw_only=True):
    """Its kind is a method of `Index`. A key that is left out has that method's default."""

    query: bool = False


class Frequency(StudyStep, tag="frequency", kw_only=True):
    terms: Terms
    by: str | Terms | None = None
    unit: str | None = None
    smooth: Size = 0
    interval: bool = False


class Distance(Frequency, tag="distance", kw_only=True):
    measure: str | None = None


class Concordance(StudyStep, tag="concordance", kw_only=True):
    terms: Terms
    unit: str | None = None
    context: Size | None = None
    sort: str | list[str] | None = None
    sample: Size | None = None
    limit: Size | None = None


class RankingStep(StudyStep, kw_only=True):
    measure: str | None = None
    top: Count | None = None
    min_count: Count | None = None


class MeetingStep(RankingStep, kw_only=True):
    unit: str = "document"
    by: str | Terms | None = None
    among: str | Terms | None = None


class Neighbors(MeetingStep, tag="neighbors", kw_only=True):
    term: str
    fdr: float | None = None
    evidence: Size = 0


class Network(MeetingStep, tag="network", kw_only=True):
    terms: Terms | None = None
    threshold: float | None = None
    fdr: float | None = None
    evidence: Size = 0


class Collocates(MeetingStep, tag="collocates", kw_only=True):
    term: str
    left: Size | None = None
    right: Size | None = None
    stop_words: str | list[str] | None = None


class Keywords(RankingStep, tag="keywords", kw_only=True):
    target: str | Terms | None = None
    target_within: str | None = None
    reference: str | Terms | None = None
    two_indexes: bool = False
    by: str | Terms | None = None
    rarer: bool = False
    stop_words: str | list[str] | None = None
    among: str | Terms | None = None


class Phrases(RankingStep, tag="phrases", kw_only=True):
    size: Count | str | None = None
    pattern: str | None = None
    stop_words: str | list[str] | None = None


AnyStep = (
    Distances
    | Growth
    | Sensitivity
    | Cluster
    | Classify
    | Match
    | Evaluate
    | Wordnet
    | Choose
    | Orientation
    | Frequency
    | Distance
    | Concordance
    | Neighbors
    | Network
    | Collocates
    | Keywords
    | Phrases
)


class Experiment(Selecting, kw_only=True):
    title: str
    about: str = ""
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] = 0
    steps: Annotated[list[AnyStep], Meta(min_length=1)] = field(name="step")


def read_experiment(path: str | os.PathLike[str]) -> Experiment:
    name = os.fspath(path)
    try:
        with Path(path).open("rb") as stream:
            data = stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from error
    if len(data) > MOST_BYTES:
        raise LimitError(f"{name}: an experiment file has at most {MOST_BYTES >> 20} MB")
    try:
        table = tomllib.loads(decode(data, name, None))
        _check_names(table, Experiment, name)
        return msgspec.convert(table, Experiment)
    except msgspec.ValidationError as error:
        raise InputError(f"{name}: {_explained(str(error))}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid TOML: {error}") from error


def with_unit(experiment: Experiment, unit: str | Unit) -> Experiment:
    """The experiment with every count made by `unit`."""
    text = str(Unit.parse(unit))

    def changed(step: AnyStep) -> AnyStep:
        if isinstance(step, CountingStep | Frequency | MeetingStep):
            return msgspec.structs.replace(step, unit=text)
        if isinstance(step, Concordance) and (step.unit or len(step.terms) > 1):
            return msgspec.structs.replace(step, unit=text)
        if isinstance(step, StudyStep):
            return step
        names = dict.fromkeys(method.name for method in step.methods)
        methods = [
            MethodSettings(name=name, unit=None if name == "context" else text) for name in names
        ]
        return msgspec.structs.replace(step, methods=methods)

    return msgspec.structs.replace(experiment, steps=list(map(changed, experiment.steps)))


def _check_names(table: Any, kind: type[Table], place: str) -> None:
    """Refuse an unknown key or kind of step, with a guess at what was meant."""
    if kind is Step:
        kinds = {step.__struct_config__.tag: step for step in get_args(AnyStep)}
        if str(table.get("kind")) not in kinds:
            raise InputError(f"{place}: `kind` is {table.get('kind')!r}: choose {', '.join(kinds)}")
        kind, table = kinds[table["kind"]], {k: v for k, v in table.items() if k != "kind"}
    inner: dict[str, type[Table]] = {"step": Step, "methods": MethodSettings, "questions": Choice}
    for key, value in table.items():
        if key not in kind.__struct_encode_fields__:
            close = difflib.get_close_matches(key, kind.__struct_encode_fields__, n=1)
            hint = f": did you mean `{close[0]}`?" if close else ""
            raise InputError(f"{place}: unknown key `{key}`{hint}")
        for number, item in enumerate(value if key in inner and isinstance(value, list) else [], 1):
            if isinstance(item, dict):
                _check_names(item, inner[key], f"{place}, {key} {number}")


def _explained(message: str) -> str:
    """msgspec's message in TOML's words, with steps counted from 1."""
    message = re.sub(r"\[(\d+)\]", lambda place: f" {int(place[1]) + 1}", message)
    return message.replace("`$.", "`").replace("Object missing required field", "missing key")
