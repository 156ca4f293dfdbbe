"""The library's messages name keywords, by `errors.option`. Here they become flags."""

import re

_OPTION = re.compile(r"`([a-z][a-z_]*)=([^`\n]*)`")
_SINGULAR = {"keep_fields": "keep-field", "tag_fields": "tag-field"}


def as_flags(message: str) -> str:
    return _OPTION.sub(_flag, message)


def _flag(match: re.Match[str]) -> str:
    keyword, value = match.groups()
    name = _SINGULAR.get(keyword, keyword.replace("_", "-"))
    if value == "False":
        return f"--no-{name}"
    if value in ("", "True"):
        return f"--{name}"
    words = value.strip("[](),").replace("', '", ",")
    return f"--{name} " + (words if " " in words else words.strip("'"))
