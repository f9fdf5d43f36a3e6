"""frit's FRIT_*_WORK macros in the workspace of a definition, so that it grows when they do."""

import functools
import re
from pathlib import Path

from .._files import include_dir

_DEFINITION = re.compile(r"^#define (FRITI?_\w+)(?:\((.*?)\))? (.+)", re.M)
_USE = re.compile(r"\b(FRITI?_\w+)(\()?")
_CHOICE = re.compile(r"(?P<a>[^?]+?)[<>]=?(?P<b>[^?]+)\?(?P<yes>[^:]+):(?P<no>.+)")

# A size cannot round, so these macros, which do, give way to upper bounds.
_UPPER_BOUNDS = {
    "FRITI_LQR_WIDTH": (["n", "m"], "((n)+(m)+7)"),
    "FRITI_LQR_PITCH": (["n", "m"], "((n)+(m)+11)"),
}


@functools.cache
def _macros() -> dict[str, tuple[list[str], str]]:
    """The parameters and the body of each of the device library's macros."""
    paths = sorted((Path(include_dir()) / "frit").rglob("*.*"))
    text = "\n".join(path.read_text() for path in paths).replace("\\\n", "")
    return {
        name: (re.findall(r"\w+", parameters), re.sub(r"/\*.*|\s", "", body))
        for name, parameters, body in _DEFINITION.findall(text)
    } | _UPPER_BOUNDS


def _arguments(text: str, start: int) -> tuple[list[str], int]:
    """What lies between the commas of the parentheses that open before `start`, and their end."""
    arguments, depth = [], 0
    for at in range(start, len(text)):
        depth += (text[at] == "(") - (text[at] == ")")
        if depth < 0 or (depth == 0 and text[at] == ","):
            arguments.append(text[start:at])
            start = at + 1
        if depth < 0:
            return arguments, start
    raise ValueError(f"the workspace {text!r} lacks a closing parenthesis")


def _expand(text: str) -> str:
    use = _USE.search(text)
    if use is None:
        return text
    if use[1] not in _macros():
        raise ValueError(f"the workspace uses {use[1]}, which frit does not define")
    parameters, body = _macros()[use[1]]
    arguments, end = _arguments(text, use.end()) if use[2] else ([], use.end())
    if len(arguments) != len(parameters):
        raise ValueError(f"{use[1]} takes the sizes ({', '.join(parameters)})")
    values = dict(zip(parameters, arguments, strict=True))
    body = re.sub(r"\w+", lambda word: values.get(word[0], word[0]), body)
    return _expand(text[: use.start()] + body + text[end:])


def _without_choices(text: str) -> str:
    """A size has no `a < b ? yes : no`. That is a minimum, or else is at most a maximum."""
    for opening in reversed([found.end() for found in re.finditer(r"\(", text)]):
        (inner, *more), end = _arguments(text, opening)
        if not more and (choice := _CHOICE.fullmatch(inner)):
            a, b, yes, no = choice.groups()
            is_least = (yes, no) == ((a, b) if inner[len(a)] == "<" else (b, a))
            text = f"{text[:opening]}{'min' if is_least else 'max'}({yes},{no}){text[end - 1 :]}"
    return text


def as_size(workspace: str | int) -> str:
    """The workspace in the terms of a row: integers, letters, + - * min and max."""
    text = _without_choices(_expand(re.sub(r"\s", "", str(workspace))))
    text = text.replace("|1)", "+1)")  # an upper bound for a length that is made odd
    return re.sub(r"(?<!\w)\((\w+)\)", r"\1", text)
