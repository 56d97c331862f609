#!/usr/bin/env python3
"""Compares the public headers, and any shared libraries given, with the record in tests/abi.

The record has a file for each library and a line for each promise: an exported symbol with its
type, a field with its offset, a constant with its value. Offsets are those of 64-bit Linux. Types
and their order settle the layout everywhere else.
"""
import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator, NamedTuple

HEADERS = ["sanjuro/sanjuro.h", "sanjuro/voice.h", "sanjuro/fleet.h", "netcode.h", "reliable.h"]
FOLDERS = ["include", "compat/include"]
LIBRARIES = ["sanjuro", "sanjuro-voice", "sanjuro-fleet", "netcode", "reliable"]

# A struct may grow if it states its own size, as its first field. These are the exceptions: the
# library allocates them or the schema states their size, or else `size` counts their data.
GROWS = {"sj_event", "sj_identity", "sj_voice_event", "sj_channel", "sj_type"}
NEVER_GROWS = {"sj_bytes", "sj_voice_packet"}

# Include guards, private names, and what varies with the release or the build.
UNPROMISED = re.compile(r"(_H|_|_API|_DECLS|_DEBUG|_RELEASE|_ENDIAN|_PLATFORM|_TAGGING"
                        r"|_VERSION_(MAJOR|MINOR|PATCH|FULL))$")
EXPORTED = '__attribute__((visibility("default")))'
# Fields that a later release may put to use under another name.
SPARE = re.compile(r"\.(reserved|\w+_)$")

Record = dict[str, str]


class Promise(NamedTuple):
    key: str
    text: str
    number: str = ""  # A C expression, whose value takes the place of {} in the text.


def run(*command: str, text: str = "") -> str:
    done = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed")
    return done.stdout


def split(declaration: str) -> tuple[str, str]:
    """Gives the name and the type. Parameters keep their names, so that a swap shows."""
    name = re.search(r"\(\*(\w+)\)|([\w.]+) ?(?:[(\[](?!\*)|$)", declaration)
    if not name:
        sys.exit(f"cannot read this declaration: {declaration}")
    group = 1 if name[1] else 2
    return name[group], (declaration[:name.start(group)] + declaration[name.end(group):]).strip()


def struct_promises(name: str, spelling: str, body: str) -> Iterator[Promise]:
    fields = []
    while union := re.search(r"union \{(.*?)\} (\w+);", body):
        body = body.replace(union[0], re.sub(r"(\w+(\[\w+\])?;)", rf"{union[2]}.\1", union[1]))
    for member in filter(None, map(str.strip, body.split(";"))):
        first, *others = [member] if "(" in member else member.split(", ")
        shared = re.sub(r"\**\w+(\[.*\])?$", "", first)
        fields += [split(first)] + [split(shared + other) for other in others]
    if name in GROWS or (fields[0][0] == "size" and name not in NEVER_GROWS):
        yield Promise(f"struct {name}", "may grow")
    else:
        yield Promise(f"struct {name}", "{} bytes", f"sizeof({spelling})")
    for field, kind in fields:
        yield Promise(f"field {name}.{field}", kind + " at {}", f"offsetof({spelling}, {field})")


def statements(code: str) -> Iterator[str]:
    """Gives each declaration on one line, and the head of each function that has a body."""
    code = re.sub(r"\s+", " ", code).replace("( ", "(").replace(" )", ")").replace(" ,", ",")
    code = code.replace("_Bool", "bool")
    start = depth = 0
    for mark in re.finditer(r"[{};]", code):
        depth += {"{": 1, "}": -1, ";": 0}[mark[0]]
        if depth > 0:
            continue
        text = code[start:mark.start()].strip()
        if mark[0] == ";" or text.startswith("static inline"):
            yield text if mark[0] == ";" else text.partition("{")[0].strip()
            start = mark.end()


def code_promises(code: str) -> Iterator[Promise]:
    for text in statements(code):
        if block := re.fullmatch(r"(typedef )?(struct|enum) (\w*) ?\{(.*)\} ?(\w*)", text):
            _, kind, tag, body, alias = block.groups()
            if kind == "struct":
                yield from struct_promises(alias or tag, alias or f"struct {tag}", body)
                continue
            if alias:
                yield Promise(f"enum {alias}", "{} bytes", f"sizeof({alias})")
            for name in re.findall(r"(?:^|,) ?(\w+)", body):
                yield Promise(f"constant {name}", f"{alias} {{}}".strip(), name)
        elif text.startswith("typedef "):
            name, kind = split(text.removeprefix("typedef "))
            if not name.endswith("_"):
                yield Promise(f"type {name}", kind)
        elif text.startswith("static inline "):
            name, kind = split(re.sub(r"static inline (__attribute__\S+ )?", "", text))
            if not name.endswith("_"):
                yield Promise(f"inline {name}", kind)
        elif text.startswith(EXPORTED):
            name, kind = split(text.removeprefix(EXPORTED).strip().removeprefix("extern "))
            yield Promise(f"export {name}", kind)
        elif not re.fullmatch(r"struct \w+", text):
            sys.exit(f"neither a type nor marked for export: {text}")


def macro_promises(line: str) -> Iterator[Promise]:
    macro = re.fullmatch(r"#define (\w+)(\(.*?\))? ?(.*)", line)
    if not macro or UNPROMISED.search(macro[1]):
        return
    name, parameters, body = macro.groups()
    if parameters:
        yield Promise(f"macro {name}", "(" + re.sub(r"\w+", "_", parameters[1:]))
    elif re.match(r"[(-]*(\d|U?INT\d+_)", body):
        yield Promise(f"constant {name}", "{}", name)
    else:
        yield Promise(f"macro {name}", "defined")


def library_of(path: str, root: Path) -> str:
    """Gives nothing for a header of the system's."""
    path = os.path.normpath(path)
    if not any(path.startswith(f"{root / folder}/") for folder in FOLDERS):
        return ""
    part = re.search(r"include/sanjuro/(voice|fleet)[/.]|compat/include/(\w+)\.h$", path)
    return "sanjuro" if not part else part[2] or f"sanjuro-{part[1]}"


def read_headers(root: Path, compiler: str) -> dict[str, Record]:
    command = [compiler, "-std=c11", *(f"-I{root / folder}" for folder in FOLDERS), "-x", "c", "-"]
    includes = "".join(f"#include <{header}>\n" for header in HEADERS)
    promises: dict[str, list[Promise]] = {library: [] for library in LIBRARIES}
    code = dict.fromkeys(LIBRARIES, "")
    library = ""
    for line in run(*command, "-E", "-dD", text=includes).splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            library = library_of(marker[1], root)
        elif library and line.startswith("#"):
            promises[library] += macro_promises(line)
        elif library:
            code[library] += line + "\n"
    for library in LIBRARIES:
        promises[library] += code_promises(code[library])

    numbers = [each.number for found in promises.values() for each in found if each.number]
    program = (f"{includes}#include <stdio.h>\n"
               f"static const long long numbers[] = {{{', '.join(numbers)}}};\n"
               f"int main(void) {{ for (int i = 0; i < {len(numbers)}; i++)"
               ' printf("%lld\\n", numbers[i]); }\n')
    with tempfile.TemporaryDirectory() as scratch:
        run(*command, "-o", f"{scratch}/measure", text=program)
        values = dict(zip(numbers, run(f"{scratch}/measure").split()))
    return {library: {each.key: each.text.format(values.get(each.number)) for each in found}
            for library, found in promises.items()}


def load(path: Path) -> Record:
    lines = path.read_text().splitlines()
    return {key: text for key, _, text in (line.partition(": ") for line in lines)}


def breaks(recorded: Record, found: Record) -> Iterator[str]:
    def field_at(record: Record, key: str, text: str) -> bool:
        """Whether the record has a field of that struct with that type and offset."""
        struct = key.partition(".")[0] + "."
        return any(other.startswith(struct) and record[other] == text for other in record)

    spare = {key: text for key, text in recorded.items() if SPARE.search(key)}
    for key, text in recorded.items():
        if key in spare and field_at(found, key, text):
            continue
        if key not in found:
            yield f"removed {key}"
        elif found[key] != text:
            yield f"changed {key}: was {text}, is {found[key]}"

    def offset(text: str) -> int:
        return int(text.rpartition(" ")[2])

    # A field that fills a gap moves nothing here, but would where pointers are smaller.
    for key in found.keys() - recorded.keys():
        struct = key.partition(".")[0] + "."
        if key.startswith("field ") and not field_at(spare, key, found[key]) and any(
                old.startswith(struct) and offset(text) >= offset(found[key])
                for old, text in recorded.items()):
            yield f"inserted {key}: a new field goes at the end"


def repeats(recorded: Record, found: Record) -> Iterator[str]:
    """A constant of a named enum reads "ENUM NUMBER". Those of no enum may share a number."""
    owners: dict[str, str] = {}
    for key in sorted(found, key=lambda key: key not in recorded):
        if key.startswith("constant ") and " " in found[key]:
            if (owner := owners.setdefault(found[key], key)) != key:
                yield f"repeated {key}: {found[key]} is already {owner.split()[1]}"


def wrong_exports(path: Path, found: Record) -> Iterator[str]:
    listing = run("nm", "--dynamic", "--defined-only", "--portability", str(path))
    symbols = {line.split()[0] for line in listing.splitlines()}
    declared = {key.split()[1] for key in found if key.startswith("export ")}
    yield from (f"does not export {name}" for name in sorted(declared - symbols))
    yield from (f"exports {name}, which no header declares" for name in sorted(symbols - declared))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true", help="record additions, if nothing broke")
    parser.add_argument("--cc", default=os.environ.get("CC", "cc"), help="gcc or clang")
    parser.add_argument("--root", type=Path, default=Path(__file__).parent.parent)
    parser.add_argument("shared", nargs="*", type=Path, metavar="libNAME.so")
    options = parser.parse_args()
    root = options.root.resolve()

    found = read_headers(root, options.cc)
    broken, added = [], []
    for library in LIBRARIES:
        recorded = load(root / f"tests/abi/{library}.txt")
        broken += [f"{library}: {line}" for line in breaks(recorded, found[library])]
        broken += [f"{library}: {line}" for line in repeats(recorded, found[library])]
        added += [f"{library}: added {key}" for key in found[library] if key not in recorded]
    for path in options.shared:
        library = path.name.partition(".")[0].removeprefix("lib")
        if library not in found:
            parser.error(f"{path} is none of: {', '.join(LIBRARIES)}")
        broken += [f"{library}: {line}" for line in wrong_exports(path, found[library])]

    if broken:
        print(*broken, "This breaks programs that use an earlier release. Keep what was there, add"
              " the new beside it, and record that with: scripts/abi.py --record", sep="\n")
        return 1
    if added and not options.record:
        print(*added, "An addition is kept for good. If that is meant, run scripts/abi.py --record"
              " and commit tests/abi.", sep="\n")
        return 1
    if options.record:
        for library, record in found.items():
            lines = "".join(f"{key}: {text}\n" for key, text in record.items())
            (root / f"tests/abi/{library}.txt").write_text(lines)
    print(f"{sum(map(len, found.values()))} promises kept; exports compared in"
          f" {len(options.shared)} shared libraries")
    return 0


if __name__ == "__main__":
    sys.exit(main())
