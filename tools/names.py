#!/usr/bin/env python3
"""Write include/frit/names.h, which lets a routine's bare name stand for either precision.

With --check, only report whether the file is up to date.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

INCLUDE = Path(__file__).resolve().parent.parent / "include" / "frit"

DEFINITION = re.compile(
    r"^FRIT_FN\s+(?P<result>[^;{]*?)(?:FN\((?P<public>\w+)\)|PRIV\((?P<private>fixed|fixed_sub|posv_column)\))"
    r"\((?P<parameters>[^{;]*)\)\s*\{",
    re.MULTILINE,
)

PREAMBLE = """\
/* Each routine's bare name, for either precision. Written by tools/names.py; do not edit. */
/* clang-format off */

/* This is read after common.inc, and again after specialized.inc. */
#undef FRITI_PREFIX
#define FRITI_PREFIX FRITI_ON_DEMAND
"""

SPECIALIZED = re.findall(r'#include "(\w+)/all.inc"', (INCLUDE / "specialized.inc").read_text())


def spelled(text: str, bits: int) -> str:
    """A declaration from an .inc file, in the types of one precision."""
    text = re.sub(r"\b(Real|Scalar)\b", "float" if bits == 32 else "double", text)
    text = re.sub(r"\b(Int|Mask)\b", "int", text)
    text = re.sub(r"\b(View|Stack)\b", lambda m: f"FN({m[1].lower()})", text)
    return re.sub(r"\bFN\((\w+)\)", rf"frit_\1_f{bits}", text)


@dataclass
class Routine:
    name: str
    result: str
    parameters: list[str]
    is_specialized: bool

    def arguments(self) -> list[str]:
        return [re.findall(r"\w+", re.sub(r"\[.*", "", p))[-1] for p in self.parameters]

    def key(self) -> tuple[int, str]:
        """The parameter whose type gives the precision, and the macro that chooses by it."""
        kinds = [
            (r"\bView\b(?!\s*\*)", "FRITI_BY_VIEW"),
            (r"\bStack\b(?!\s*\*)", "FRITI_BY_STACK"),
            (r"\bFN\(item\)", "FRITI_BY_ITEM"),
            (r"\b(Real|Scalar)\b.*[*\[]", "FRITI_BY_POINTER"),
            (r"\b(Real|Scalar)\b", "FRITI_BY_NUMBER"),
        ]
        for pattern, macro in kinds:
            for position, parameter in enumerate(self.parameters):
                if re.search(pattern, parameter):
                    return position, macro
        sys.exit(f"{self.name}: no parameter tells the precision")

    def generic(self) -> str:
        position, macro = self.key()
        named = self.arguments()[: position + 1]
        more = position + 1 < len(self.parameters)
        formal = ", ".join([*named, "..."] if more else named)
        actual = ", ".join([*named, "__VA_ARGS__"] if more else named)
        return f"#define {self.name}({formal}) {macro}({self.name}, {named[-1]})({actual})"

    def overload(self, bits: int) -> str:
        text = spelled(f"FRIT_FN {self.result} {self.name}({', '.join(self.parameters)})", bits)
        return f"{text} {{ return {self.name}_f{bits}({', '.join(self.arguments())}); }}"


def routines() -> list[Routine]:
    """Those without parameters are left out: only a suffix can tell their precision."""
    return [
        Routine(
            f"frit_{found['public']}" if found["public"] else f"friti_{found['private']}",
            found["result"].strip(),
            [" ".join(parameter.split()) for parameter in found["parameters"].split(",")],
            path.parent.name in SPECIALIZED,
        )
        for path in sorted(INCLUDE.rglob("*.inc"))
        for found in DEFINITION.finditer(path.read_text())
        if found["parameters"] != "void"
    ]


def header() -> str:
    def choice(macro: str, *types: str) -> str:
        cases = ", ".join(
            f"{type_.format(bits=bits, real=real)}: f##_f{bits}"
            for bits, real in ((32, "float"), (64, "double"))
            for type_ in types
        )
        return f"#define FRITI_BY_{macro}(f, key) _Generic((key), {cases})"

    def names(part: list[Routine], *choices: str) -> list[str]:
        overloads = [routine.overload(bits) for routine in part for bits in (32, 64)]
        macros = [*choices, *(routine.generic() for routine in part)]
        return ["#ifdef __cplusplus\n", *overloads, "\n#else\n", *macros, "\n#endif"]

    found = routines()
    lines = [
        PREAMBLE,
        "#ifndef FRITI_COMMON_NAMES\n#define FRITI_COMMON_NAMES",
        *names(
            [routine for routine in found if not routine.is_specialized],
            choice("VIEW", "frit_view_f{bits}"),
            choice("STACK", "frit_stack_f{bits}"),
            choice("ITEM", "frit_item_f{bits} *", "const frit_item_f{bits} *"),
            choice("POINTER", "{real} *", "const {real} *"),
            choice("NUMBER", "{real}"),
        ),
        "#endif\n",
        "#if defined(FRITI_HAS_SPECIALIZED) && !defined(FRITI_SPECIALIZED_NAMES)",
        "#define FRITI_SPECIALIZED_NAMES",
        *names([routine for routine in found if routine.is_specialized]),
        "#endif\n",
        "#undef FRITI_PREFIX\n#define FRITI_PREFIX\n",
    ]
    return "\n".join(lines)


def main() -> None:
    path = INCLUDE / "names.h"
    if sys.argv[1:] != ["--check"]:
        path.write_text(header())
    elif path.read_text() != header():
        sys.exit(f"{path} is out of date: run tools/names.py")


if __name__ == "__main__":
    main()
