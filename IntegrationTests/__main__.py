"""Runs the release binary on loopback: between real clients and real servers, under load, and in a browser.

    python3 -m IntegrationTests .build/release/winnow [NAME...] [-- ARGUMENT...]

Without a name, it runs every check that needs no arguments. To add one, write check_NAME.py beside this file and list
what it needs in needs.toml. It is run with those packages, and `harness.Rig` gives it a folder, servers and the proxy.
Packages are installed on first use, under $WINNOW_CHECK_TOOLS or .build/servers. Those from conda-forge need micromamba.
"""

import argparse
import os
import subprocess
import sys
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parent
TOOLS = Path(os.environ.get("WINNOW_CHECK_TOOLS", CHECKOUT / ".build/servers")).resolve()


def install(folder: Path, needs: dict[str, list[str]]) -> None:
    subprocess.run([CHECKOUT / "Scripts/require", *needs.get("apt", [])], check=True)
    receipt = folder / "installed"
    if receipt.exists() and receipt.read_text() == repr(needs):
        return
    print(f"Installing into {folder}", flush=True)
    subprocess.run([sys.executable, "-m", "venv", folder / "python"], check=True)
    if "pip" in needs:
        subprocess.run([folder / "python/bin/pip", "install", "--quiet", *needs["pip"]], check=True)
    if "conda" in needs:
        create = ["micromamba", "create", "-q", "-y", "-p", f"{folder}/conda", "-c", "conda-forge"]
        subprocess.run([*create, *needs["conda"]], check=True)
    receipt.write_text(repr(needs))


def passes(name: str, binary: Path, needs: dict[str, list[str]], arguments: list[str]) -> bool:
    print(f"== {name}", flush=True)
    folder = TOOLS / name
    install(folder, needs)
    environment = {key: value for key, value in os.environ.items() if not key.lower().endswith("_proxy")}
    environment["PATH"] = f"{folder}/python/bin:{folder}/conda/bin:{os.environ['PATH']}"
    command = [f"{folder}/python/bin/python", "-m", f"IntegrationTests.check_{name}", str(binary), *arguments]
    return subprocess.run(command, cwd=CHECKOUT, env=environment, check=False).returncode == 0


def main() -> None:
    checks = tomllib.loads((HERE / "needs.toml").read_text())
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of: {', '.join(checks)}")
    end = [*sys.argv, "--"].index("--")
    arguments, passed_on = parser.parse_args(sys.argv[1:end]), sys.argv[end + 1 :]
    names = arguments.names or [name for name, needs in checks.items() if "arguments" not in needs]
    if unknown := set(names) - set(checks):
        parser.error(f"no such check: {', '.join(unknown)}")
    failed = [name for name in names if not passes(name, arguments.binary.resolve(), checks[name], passed_on)]
    print(f"{len(names) - len(failed)} passed, {len(failed)} failed", *failed)
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
