#!/usr/bin/env python3
"""Runs every benchmark on the release build, and prints the manual's tables. Needs Linux and two cores.

Arguments, if any, are those of real.py: a folder of recordings and the names of some.
"""

import subprocess
import sys

from compare import compare
from features import time_features
from floor import time_steps
from harness import HERE
from load import measure_load
from parsing import time_parsing
from streams import measure_streams
from tls import time_tls

PACKAGES = ["wrk", "nginx", "libnginx-mod-http-lua", "lua-cjson", "libutf8proc-dev", "nodejs", "node-ajv", "openssl"]
GO_PACKAGES = ["golang-go", "golang-github-getkin-kin-openapi-dev", "golang-github-valyala-fasthttp-dev"]

subprocess.run([HERE.parent / "Scripts/require", *PACKAGES], check=True)
binary = str(HERE.parent / ".build/release/winnow")
compare(binary)
print()
time_steps(binary)
print()
time_parsing(binary, [])
print()
if recordings := sys.argv[1:]:
    subprocess.run([HERE.parent / "Scripts/require", "python3-yaml", *GO_PACKAGES], check=True)
    subprocess.run([sys.executable, HERE / "real.py", binary, *recordings], check=True)
    print()
    time_parsing(binary, recordings[:1])
else:
    print('Skipped: real responses. Name some with make bench RECORDINGS="FOLDER NAME..."; see Benchmarks/real.py.')
print()
time_features(binary)
print()
time_tls(binary)
print()
measure_load(binary)
print()
measure_streams(binary)
