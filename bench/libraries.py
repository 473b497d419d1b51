"""The libraries under comparison, and how to build a program against each."""

import hashlib
import os
import shlex
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COMPILER = shlex.split(os.environ.get("CXX") or "c++")

# What is slow to make and the same for all clones.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wick/bench"
CASES = ROOT / "bench/cases"
# Everything of the project's that the cases are compiled from.
CASES_INPUTS = [*sorted(CASES.iterdir()), *sorted(ROOT.glob("examples/*/model.h"))]


def cmake(*arguments: str | Path) -> None:
    """Runs CMake with its progress on standard error, which leaves standard output to the results."""
    subprocess.run(["cmake", *arguments], stdout=sys.stderr, check=True)


class Library(ABC):
    name: str
    # What a program needs on the compiler's command line, after its sources.
    flags: list[str]
    shared_objects: list[Path]

    def compile(self, source: Path, program: Path, extra_flags: Sequence[str] = ()) -> None:
        command = [*COMPILER, "-std=c++20", "-O2", str(source), "-o", str(program), *self.flags, *extra_flags]
        subprocess.run(command, env={**os.environ, "CCACHE_DISABLE": "1"}, check=True)

    @abstractmethod
    def build_cases(self) -> Path:
        """Brings the Google Benchmark program up to date and returns it."""


class Wick(Library):
    name = "Wick"

    def __init__(self, build_dir: Path) -> None:
        self.build_dir = build_dir
        self.flags = [f"-I{ROOT}/include", f"-I{ROOT}/include/wick/compat"]
        self.flags += [f"-L{build_dir}", f"-Wl,-rpath,{build_dir}", "-lwick"]
        self.shared_objects = [build_dir / "libwick.so"]

        cmake("-S", ROOT, "-B", build_dir, "--log-level=WARNING", "-DWICK_BUILD_BENCHMARKS=ON")
        if "CMAKE_BUILD_TYPE:STRING=Release" not in (build_dir / "CMakeCache.txt").read_text():
            sys.exit(f"{build_dir} is not a Release build. Set WICK_BUILD_DIR to another directory.")
        cmake("--build", build_dir, "--target", "wick")

    def build_cases(self) -> Path:
        return self.build("wick_bench")

    def build(self, program: str) -> Path:
        cmake("--build", self.build_dir, "--target", program)
        return self.build_dir / "bench" / program


class LibTorch(Library):
    name = "LibTorch"

    def __init__(self, prefix: Path) -> None:
        include, lib = prefix / "include", prefix / "lib"
        if not (lib / "libtorch_cpu.so").is_file():
            sys.exit(f"{prefix} has no lib/libtorch_cpu.so. docs/building.md says how to install LibTorch.")
        self.flags = ["-isystem", str(include), "-isystem", f"{include}/torch/csrc/api/include"]
        self.flags += [f"-L{lib}", f"-Wl,-rpath,{lib}", "-Wl,--no-as-needed", "-ltorch", "-ltorch_cpu", "-lc10"]
        self.shared_objects = [lib / f"lib{name}.so" for name in ("torch", "torch_cpu", "c10")]

    def build_cases(self) -> Path:
        """This takes most of a minute, so the program is kept under a hash of its inputs, for all clones to share."""
        inputs = [COMPILER, self.flags, [path.stat().st_mtime for path in self.shared_objects]]
        inputs.append([path.read_text() for path in (Path(__file__), *CASES_INPUTS)])
        program = CACHE / f"libtorch_bench-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]}"
        if not program.exists():
            print("Compiling the cases against LibTorch.", file=sys.stderr)
            CACHE.mkdir(parents=True, exist_ok=True)
            unfinished = program.with_suffix(f".{os.getpid()}")
            # The optimisation is that of CMake's Release, which Wick's program gets.
            flags = ["-O3", "-DNDEBUG", f"-I{ROOT}", "-lbenchmark", "-pthread"]
            # They are compiled as one unit, so that LibTorch's headers are compiled once.
            flags += [f"-include{source}" for source in sorted(CASES.glob("*.cpp")) if source.name != "main.cpp"]
            self.compile(CASES / "main.cpp", unfinished, flags)
            unfinished.rename(program)
        return program
