#!/usr/bin/env python3
"""Write all that follows from the rows in src/operations/FAMILY.c.

    include/frit/batch/      the named calls' declarations, under the comment above each row
    src/operations/generated/
        calls.c              the named calls
        list.h               the list of operations
        FAMILY.inc           each item with its operands by name

With --check, only report whether these are up to date.
"""

import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ROWS = ROOT / "src" / "operations"
GENERATED = ROWS / "generated"
HEADERS = ROOT / "include" / "frit" / "batch"
NOTICE = "Written by tools/operations.py; do not edit."

COMMENT = r"/\*(?:(?!\*/).)*\*/"
ROW = re.compile(
    rf"^(?P<contract>{COMMENT}\n)?const frit_operation friti_operation_(?P<name>\w+) = \{{\n"
    r"(?P<fields>.*?)^\};",
    re.MULTILINE | re.DOTALL,
)
OPTION = re.compile(
    r'frit_option (\w+) = \{\s*\.name = "(\w+)".*?\.kind = FRIT_OPTION_(\w+)', re.DOTALL
)


@dataclass
class Operand:
    name: str
    shape: str
    flags: str

    def is_stack(self) -> bool:
        return re.sub(r"\([^()]*\)", "", self.shape).count(",") == 2

    def is_addend(self) -> bool:
        return "ADDEND" in self.flags


@dataclass
class Option:
    name: str
    kind: str


@dataclass
class Row:
    name: str
    contract: str
    fields: str
    inputs: list[Operand]
    outputs: list[Operand]
    options: list[Option]

    def can_fail(self) -> bool:
        return "FRIT_OPERATION_INFALLIBLE" not in self.fields

    def has_hint(self, name: str) -> bool:
        return f".{name} = true" in self.fields

    def signature(self) -> str:
        arrays = [x for x in self.inputs + self.outputs if not x.is_addend()]
        parameters = [
            "frit_context *context",
            "frit_stream stream",
            *(f"const frit_array *{x.name}" for x in arrays),
            *["int32_t *info"] * self.can_fail(),
            "const frit_options *options",
        ]
        return f"frit_status frit_batch_{self.name}({', '.join(parameters)})"


@dataclass
class Family:
    name: str
    introduction: str
    rows: list[Row]


# ---- Reading ----


def list_field(fields: str, name: str) -> str:
    """What stands between the braces of `.name = {...}`, or nothing."""
    found = re.search(rf"\.{name} = \{{((?:[^{{}}]|\{{[^{{}}]*\}})*)\}}", fields)
    return found[1] if found else ""


def operands(fields: str, side: str) -> list[Operand]:
    entries = re.findall(r'\{"(\w+)",\s*"([^"]*)"([^{}]*)\}', list_field(fields, side))
    return [Operand(*entry) for entry in entries]


def read_family(name: str, shared_text: str) -> Family:
    text = (ROWS / f"{name}.c").read_text()
    options = {symbol: Option(*rest) for symbol, *rest in OPTION.findall(shared_text + text)}
    rows = []
    for found in ROW.finditer(text):
        if not found["contract"]:
            sys.exit(f"{name}.c: the row of {found['name']} has no contract above it")
        fields = found["fields"]
        taken = [options[symbol] for symbol in re.findall(r"&(\w+)", list_field(fields, "options"))]
        inputs, outputs = operands(fields, "inputs"), operands(fields, "outputs")
        rows.append(Row(found["name"], found["contract"], fields, inputs, outputs, taken))
    return Family(name, text[: text.index("*/") + 2], rows)


def read_families() -> list[Family]:
    """In the order that items.inc includes them, which is the order that users see."""
    names = re.findall(r'#include "generated/(\w+)\.inc"', (ROWS / "items.inc").read_text())
    shared_text = "".join(path.read_text() for path in sorted(ROWS.glob("*.c")))
    return [read_family(name, shared_text) for name in names]


def check_fuller_row(short: Row, full: Row) -> None:
    """Python and the command run either row on the same arguments."""
    for ours, theirs in (short.inputs, full.inputs), (short.outputs, full.outputs):
        if [(x.name, x.shape) for x in ours] != [(x.name, x.shape) for x in theirs[: len(ours)]]:
            sys.exit(f"the operands of {full.name} must begin with those of {short.name}")
        if not all("FRIT_OPERAND_OPTIONAL" in x.flags for x in theirs[len(ours) :]):
            sys.exit(f"the operands that {full.name} adds must be FRIT_OPERAND_OPTIONAL")
    if full.options[: len(short.options)] != short.options:
        sys.exit(f"the options of {full.name} must begin with those of {short.name}")


# ---- Writing ----


def header(family: Family) -> str:
    guard = f"FRIT_BATCH_{family.name.upper()}_H"
    declarations = "".join(f"{row.contract}FRIT_API {row.signature()};\n\n" for row in family.rows)
    return (
        f"{family.introduction}\n#ifndef {guard}\n#define {guard}\n\n/* {NOTICE} */\n\n"
        f"{declarations}#endif\n"
    )


def all_headers(families: list[Family]) -> str:
    includes = "".join(f'#include "{family.name}.h"\n' for family in families)
    return f"/* The operations by name. Part of frit/frit.h. {NOTICE} */\n{includes}"


def named_call(row: Row) -> str:
    """An output stands for its own addend."""
    inputs = [row.outputs[0].name if x.is_addend() else x.name for x in row.inputs]
    return f"""
        {row.signature()}
        {{
            const frit_array *const inputs[] = {{{", ".join(inputs)}}};
            const frit_array *const outputs[] = {{{", ".join(x.name for x in row.outputs)}}};
            return frit_run(context, stream, &friti_operation_{row.name}, inputs, outputs,
                            {"info" if row.can_fail() else "NULL"}, options);
        }}
        """


def operation_list(rows: list[Row]) -> str:
    lines = [
        f"OPERATION({row.name}, {'PLAIN' if row.has_hint('branches') else 'PACKED'}, "
        f"{int(row.has_hint('basic'))})\n"
        for row in rows
    ]
    explanation = (
        "frit's own operations. Define OPERATION(name, loop, basic) and include this. loop is "
        "PLAIN for a row with the hint `branches`, and otherwise PACKED. basic is the hint of "
        f"that name. {NOTICE}"
    )
    return f"/* {explanation} */\n\n{''.join(lines)}\n#undef OPERATION\n"


def item_fields(row: Row) -> list[tuple[str, str, str]]:
    """The type, name and value of each field of an operation's item."""
    fields = []
    for side, listed in ("input", row.inputs), ("output", row.outputs):
        for i, x in enumerate(listed):
            if "FRIT_OPERAND_CONSTANT" in x.flags:
                fields.append(("const int *", x.name, f"FN(input_constants)(item, {i})"))
            elif "FRIT_OPERAND_INTEGER" in x.flags:
                pointer = "const Int *" if side == "input" else "Int *"
                fields.append((pointer, x.name, f"FN({side}_integers)(item, {i})"))
            elif x.is_stack():
                fields.append(("Stack", x.name, f"FN({side}_stack)(item, {i})"))
            else:
                fields.append(("View", x.name, f"FN({side})(item, {i})"))
            if side == "output" and "FRIT_OPERAND_OPTIONAL" in x.flags:
                fields.append(("bool", f"wants_{x.name}", f"FN(is_wanted)(item, {i})"))
    for i, option in enumerate(row.options):
        value = f"FN(option_value)(item, {i})"
        if option.kind == "REAL":
            fields.append(("Scalar", option.name, value))
        elif option.kind == "FLAG":
            fields.append(("bool", option.name, f"{value} != 0"))
        else:
            fields.append(("int", option.name, f"FN(option_integer)(item, {i})"))
    if ".subroutines = " in row.fields:
        fields.append(("const void *", "addresses", "item->addresses"))
    return [*fields, ("Real *", "work", "FN(work)(item)")]


def items(family: Family) -> str:
    parts = []
    for row in family.rows:
        fields, item = item_fields(row), f"PRIV({row.name}_item)"
        members = "".join(f"{type_} {name};\n" for type_, name, _ in fields)
        values = "".join(f"named.{name} = {value};\n" for _, name, value in fields)
        parts.append(
            f"typedef struct {{\n{members}}} {item};\n\n"
            f"FRIT_FN {item} PRIV({row.name}_item_of)(const FN(item) * item)\n"
            f"{{\n{item} named;\n{values}return named;\n}}\n\n"
        )
    return f'/* {NOTICE} */\n\n{"".join(parts)}#include "../{family.name}.inc"\n'


def formatted(path: Path, text: str) -> str:
    command = ["clang-format", f"--assume-filename={path}"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def files() -> dict[Path, str]:
    families = read_families()
    rows = [row for family in families for row in family.rows]
    by_name = {row.name: row for row in rows}
    for row in rows:
        if full := by_name.get(f"{row.name}_full"):
            check_fuller_row(row, full)
    calls = "".join(textwrap.dedent(named_call(row)) for row in rows)
    texts = {
        HEADERS / "all.h": all_headers(families),
        GENERATED / "calls.c": f'/* {NOTICE} */\n#include "operations/operations.h"\n{calls}',
        GENERATED / "list.h": operation_list(rows),
    }
    for family in families:
        texts[HEADERS / f"{family.name}.h"] = header(family)
        texts[GENERATED / f"{family.name}.inc"] = items(family)
    return {path: formatted(path, text) for path, text in texts.items()}


def main() -> None:
    wanted = files()
    present = {path: path.read_text() for path in [*HEADERS.iterdir(), *GENERATED.iterdir()]}
    if sys.argv[1:] == ["--check"]:
        if present != wanted:
            sys.exit("what follows from the rows is out of date: run tools/operations.py")
        return
    for path in present.keys() - wanted.keys():
        path.unlink()
    for path, text in wanted.items():
        if present.get(path) != text:  # a needless write would rebuild the library
            path.write_text(text)


if __name__ == "__main__":
    main()
