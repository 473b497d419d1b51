"""Checks that each C++ snippet of the manual compiles or quotes a source, and that each link and path leads somewhere.

Usage: check.py COMPILER
"""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These pages quote the project's own sources, which the build compiles.
QUOTING = {
    "architecture.md": ("include",),
    "operators.md": ("include", "src", "kernels"),
    "testing.md": ("tests/ops/rows",),
}
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
SOURCE_PATH = re.compile(r"(?<![\w/.-])(?:\.ci|bench|examples|include|kernels|scripts|src|tests)/[\w/.*-]*[\w*]")


def snippets(page):
    text = page.read_text()
    for match in FENCED.finditer(text):
        if match[1] == "cpp":
            yield text.count("\n", 0, match.start(2)) + 1, textwrap.dedent(match[2])


def squeezed(code):
    return re.sub(r"\s", "", code)


def misquotations(page):
    files = (path for folder in QUOTING[page.name] for path in (ROOT / folder).rglob("*") if path.is_file())
    sources = squeezed("".join(path.read_text() for path in files))
    for line, code in snippets(page):
        for statement in re.split(r";\n\n?|\n\n", code):
            if squeezed(statement) not in sources:
                yield f"{page}:{line}: no source has {statement.strip()}"


def compiles(compiler, code):
    flags = ["-std=c++20", "-fsyntax-only", "-I.", "-Iinclude", "-Iinclude/wick/compat", "-xc++", "-"]
    return subprocess.run([compiler, *flags], input=code, text=True, cwd=ROOT, check=False).returncode == 0


def programs():
    """Each whole program, and then one with a function for each of the other snippets."""
    includes = ['#include "tests/docs/context.h"\n']
    functions: list[str] = []
    for page in (page for page in PAGES if page.name not in QUOTING):
        for line, code in snippets(page):
            place = f'#line {line} "{page}"\n'
            if "int main(" in code:
                yield place + code
                continue
            includes += re.findall(r"^#include.*\n", code, re.MULTILINE)
            body = re.sub(r"^#include.*", "", code, flags=re.MULTILINE)
            functions.append(f"void snippet{len(functions)}() {{\n{place}{body}}}\n")
    assert functions
    yield "".join(includes + functions)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCED.sub("", page.read_text())):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{page}: there is no {path}#{anchor}"


def missing_paths(page):
    for path in SOURCE_PATH.findall(page.read_text()):
        if not any(ROOT.glob(path)):
            yield f"{page}: there is no {path}"


def main():
    faults = [fault for page in PAGES for fault in (*broken_links(page), *missing_paths(page))]
    faults += [fault for page in PAGES if page.name in QUOTING for fault in misquotations(page)]
    faults += ["A snippet does not compile." for code in programs() if not compiles(sys.argv[1], code)]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
