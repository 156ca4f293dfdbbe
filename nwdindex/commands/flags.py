"""The library's messages name keywords, by `errors.option`. Here they become flags."""

import re

from nwdindex.parameters import PARAMETERS

_OPTION = re.compile(r"`([a-z][a-z_]*)=([^`\n]*)`")


def as_flags(message: str) -> str:
    return _OPTION.sub(_flag, message)


def _flag(match: re.Match[str]) -> str:
    keyword, value = match.groups()
    flag = PARAMETERS[keyword].flag if keyword in PARAMETERS else None
    name = flag.removeprefix("--") if flag else keyword.replace("_", "-")
    if value == "False":
        return f"--no-{name}"
    if value in ("", "True"):
        return f"--{name}"
    words = value.strip("[](),").replace("', '", ",")
    return f"--{name} " + (words if " " in words else words.strip("'"))
