"""Does docs/start/tutorial.md as a reader would, in a temporary folder, and checks each output that it shows.

    python3 -m IntegrationTests /usr/bin/winnow tutorial -- [TUTORIAL]

Each `sh` block is pasted into one bash. If a `text` block follows, the output must match it; otherwise the block must
succeed. The tutorial installs Jupyter Server from PyPI, and needs its own ports on loopback to be free.
"""

import argparse
import contextlib
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from IntegrationTests.harness import require

PORTS = [8888, 4800, 4801]
# Report ids, times and durations.
VARYING = re.compile(r"\b[0-9a-f]{12}\b|\d{4}-\d\d-\d\dT[\d:.]+Z|[\d.]+ms")
SECONDS_FOR_A_STEP = 600


@dataclass(frozen=True)
class Step:
    commands: str
    shown: str | None


def steps(tutorial: str) -> list[Step]:
    blocks = re.findall(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", tutorial, re.MULTILINE | re.DOTALL)
    found = [Step(commands, shown or None) for commands, shown in blocks]
    fences = len(re.findall("^```", tutorial, re.MULTILINE))
    require(fences == sum(4 if step.shown else 2 for step in found), "every block is a command or its output")
    return found


def matches(shown: str, output: str) -> bool:
    """`...` stands for any lines if it is alone on its own, and otherwise for a part of one."""
    lines = [
        r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in VARYING.sub("?", shown).splitlines()
    ]
    return re.fullmatch("".join(lines), VARYING.sub("?", output)) is not None


def is_free(port: int) -> bool:
    with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return True
    return False


@dataclass(frozen=True)
class Shell:
    process: subprocess.Popen[str]
    folder: Path

    def paste(self, commands: str) -> tuple[int, str]:
        """The status of the last command, and all that they printed."""
        output, status = self.folder / "output", self.folder / "status"
        status.write_text("")
        assert self.process.stdin
        self.process.stdin.write(f"{{\n{commands}}} < /dev/null > '{output}' 2>&1; echo $? > '{status}'\n")
        self.process.stdin.flush()
        deadline = time.monotonic() + SECONDS_FOR_A_STEP
        while not status.read_text():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(f"FAILED: this did not finish:\n{commands}")
            time.sleep(0.2)
        # A reader is no quicker, and the log is written a moment after the response.
        time.sleep(1)
        return int(status.read_text()), output.read_text()


@contextlib.contextmanager
def shell(binary: Path) -> Iterator[Shell]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "bin").mkdir()
        (folder / "bin/winnow").symlink_to(binary)
        environment = {key: value for key, value in os.environ.items() if not key.startswith(("WINNOW_", "JUPYTER_"))}
        environment |= {"PATH": f"{folder}/bin:{os.environ['PATH']}", "no_proxy": "localhost,127.0.0.1"}
        environment |= {f"JUPYTER_{kind}_DIR": f"{folder}/jupyter" for kind in ("CONFIG", "DATA", "RUNTIME")}
        with subprocess.Popen(
            ["bash"], stdin=subprocess.PIPE, text=True, cwd=folder, env=environment, start_new_session=True
        ) as process:
            try:
                yield Shell(process, folder)
            finally:
                # The group holds the servers that a failed run leaves behind.
                os.killpg(process.pid, signal.SIGKILL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("tutorial", type=Path, nargs="?", default=Path(__file__).parents[1] / "docs/start/tutorial.md")
    arguments = parser.parse_args()
    require(all(map(is_free, PORTS)), f"the ports {PORTS} are free")
    with shell(arguments.binary.resolve(strict=True)) as bash:
        for step in steps(arguments.tutorial.read_text()):
            status, output = bash.paste(step.commands)
            passes = matches(step.shown, output) if step.shown else status == 0
            if not passes:
                print(f"{step.commands}\nThe tutorial shows:\n{step.shown or ''}\nStatus {status}, with:\n{output}")
            require(passes, step.commands.splitlines()[0])
        bash.paste("wait\n")
        require(all(map(is_free, PORTS)), "both servers have stopped")


if __name__ == "__main__":
    main()
