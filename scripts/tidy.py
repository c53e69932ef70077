#!/usr/bin/env python3
"""Runs clang-tidy on all our C++ in a finished Ninja build, skipping files that passed with the same inputs.

usage: tidy.py BUILD_FOLDER
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "followspot-tidy"
TIDY = "clang-tidy-19"
PLUGIN = ROOT / ".ci" / "own_code.cpp"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True, cwd=ROOT).stdout


@functools.cache
def digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def inputs_by_source(build: Path) -> dict[Path, list[Path]]:
    """Every file that the compiler read for each source, which is the first of them."""
    lists = (block.splitlines()[1:] for block in output_of("ninja", "-C", build, "-t", "deps").split("\n\n"))
    paths = ([Path(os.path.normpath(build / line.strip())) for line in lines] for lines in lists if lines)
    return {files[0]: files for files in paths}


def build_plugin(build: Path) -> Path:
    plugin = build / "own_code.so"
    headers = output_of("llvm-config-19", "--includedir").strip()
    output_of("ccache", "clang++-19", "-fPIC", "-isystem", headers, "-c", PLUGIN, "-o", plugin.with_suffix(".o"))
    output_of("clang++-19", "-shared", plugin.with_suffix(".o"), "-o", plugin)
    return plugin


def write_clang_commands(build: Path, commands: dict[Path, str]) -> None:
    """The build's own, with the precompiled headers made anew, since Clang cannot read those of GCC."""
    entries = []
    for source, command in commands.items():
        if source.name == "cmake_pch.hxx.cxx":
            flags = shlex.split(command.partition(" -Winvalid-pch")[0])[1:]
            header = source.with_suffix("")
            making = ["-w", "-fpch-instantiate-templates", "-x", "c++-header", str(header)]
            output_of("clang++-19", *flags, *making, "-o", f"{header}.clang")
        own = re.sub(r"-include (\S+/cmake_pch.hxx)", r"-include-pch \1.clang", command)
        entries.append({"directory": str(build), "file": str(source), "command": own})
    (build / "tidy").mkdir(exist_ok=True)
    (build / "tidy" / "compile_commands.json").write_text(json.dumps(entries))


def check(source: Path, build: Path, plugin: Path, key: str | None) -> bool:
    if key and (CACHE / key).exists():
        return True
    command = [TIDY, "-p", str(build / "tidy"), "--quiet", "--extra-arg=-Wno-unknown-warning-option", str(source)]
    command += [f"--load={plugin}", "--checks=followspot-own-code"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        print(run.stdout or run.stderr, flush=True)
    elif key:
        (CACHE / key).touch()
    return run.returncode == 0


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build = Path(sys.argv[1]).resolve()
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): entry["command"].replace(" -Werror", "") for entry in entries}
    inputs = inputs_by_source(build)
    setup = output_of(TIDY, "--version") + digest(ROOT / ".clang-tidy") + digest(PLUGIN)

    def key_of(source: Path) -> str | None:
        if source not in inputs or source not in commands:
            return None
        parts = [setup, commands[source].replace(str(ROOT), ""), *map(digest, inputs[source])]
        return hashlib.sha256("".join(parts).encode()).hexdigest()

    # A file outside this build borrows its neighbours' flags, which works unless it needs CUDA's headers.
    tracked = [ROOT / name for name in output_of("git", "ls-files", "-co", "--exclude-standard", "*.cpp").splitlines()]
    sources = [source for source in tracked if source in commands or source.name == "no_cuda.cpp"]
    CACHE.mkdir(parents=True, exist_ok=True)
    plugin = build_plugin(build)
    write_clang_commands(build, commands)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda source: check(source, build, plugin, key_of(source)), sources))
    print(f"clang-tidy: {sum(passed)} of {len(sources)} files pass")
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
