#!/usr/bin/env python3
"""Runs every benchmark on the release build, and prints the tables of docs/performance.md. Needs Linux and two cores."""

import subprocess

from compare import compare
from features import time_features
from harness import HERE
from load import measure_load
from parsing import time_parsing
from streams import measure_streams
from tls import time_tls

PACKAGES = ["wrk", "nginx", "libnginx-mod-http-lua", "lua-cjson", "libutf8proc-dev", "nodejs", "node-ajv", "openssl"]

subprocess.run([HERE.parent / ".ci/require", *PACKAGES], check=True)
binary = str(HERE.parent / ".build/release/winnow")
compare(binary)
print()
time_parsing(binary, [])
print()
time_features(binary)
print()
time_tls(binary)
print()
measure_load(binary)
print()
measure_streams(binary)
