"""Writes ../PageDocument.swift from index.html and the styles and scripts that it names.

With --check it writes nothing, and fails if that file is out of date.
"""

import re
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
TARGET = HERE.parent / "PageDocument.swift"
IMPORT = re.compile(r'^import \{[^}]*\} from "\./(.+)";\n', re.MULTILINE)


def modules(name: str, found: dict[str, str]) -> dict[str, str]:
    """A module after all that it imports. They end up in one scope, so their top-level names must differ."""
    source = (HERE / name).read_text()
    for imported in IMPORT.findall(source):
        if imported not in found:
            modules(imported, found)
    found[name] = re.sub(r"^export ", "", IMPORT.sub("", source), flags=re.MULTILINE)
    return found


def compact(source: str) -> str:
    """Without comments and indents."""
    lines = (line.strip() for line in re.sub(r"/\*\*.*?\*/ ?", "", source, flags=re.DOTALL).splitlines())
    return "\n".join(line for line in lines if line and not line.startswith(("//", "/*")))


def style(link: re.Match[str]) -> str:
    rules = re.sub(r"(?<=[{;,])\n", "", compact((HERE / link[1]).read_text()))
    return f'<style nonce="NONCE">{rules}</style>'


def script(tag: re.Match[str]) -> str:
    return '<script type="module" nonce="NONCE">' + compact("".join(modules(tag[1], {}).values()))


def swift() -> str:
    document = re.sub(r'<link rel="stylesheet" href="(.+)">', style, compact((HERE / "index.html").read_text()))
    document = re.sub(r'<script type="module" src="(.+)">', script, document)
    return (
        "// Generated from the files in Web by Web/embed.py. Do not edit.\n// swift-format-ignore-file\n\n"
        f'extension Page {{\n  static let document = ##"""\n{document}\n"""##\n}}\n'
    )


if sys.argv[1:] != ["--check"]:
    TARGET.write_text(swift())
elif TARGET.read_text() != swift():
    sys.exit(f"{TARGET.name} is out of date. Run python3 {Path(__file__)}")
