"""Checks that each mistake in a call of fit and its kin gives one short compile error, which says what is wanted.

Usage: messages.py COMPILER
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# The error and its notes. Compilers differ in how much source they quote around those.
MOST_MESSAGES = 5

CONTEXT = """
#include <wick/train.h>
using namespace wick;
struct One : nn::Module { Tensor forward(const Tensor& x); };
struct Two : nn::Module { Tensor forward(const Tensor& x, const Tensor& mask); };
struct Pair : nn::Module { std::tuple<Tensor, Tensor> forward(const Tensor& x); };
struct Silent : nn::Module {};
extern One one;
extern Two two;
extern Pair pair;
extern Silent silent;
extern Tensor x;
extern Criterion loss;
extern optim::Optimizer& optimizer;
extern std::vector<data::Example<>> singles;
extern std::vector<data::Example<std::tuple<Tensor, Tensor>>> doubles;
"""

FORWARD = "forward must take one Tensor for each tensor of a batch's data, and return one Tensor"
MODEL = "the model must be an nn::Module"
BATCHES = "pass a data loader or a range of batches"
# A template reports its error once, so no two of these may instantiate the same one.
MISTAKES = {
    "fit(two, loss, optimizer, singles)": FORWARD,
    "evaluate(one, loss, doubles)": FORWARD,
    "predict(pair, x)": FORWARD,
    "summary(silent, x)": FORWARD,
    "predict(x, singles)": MODEL,
    "predict(std::as_const(one), singles)": MODEL,
    "fit(one, loss, optimizer, x)": BATCHES,
    "evaluate(one, loss, std::vector<int>())": BATCHES,
    "evaluate(one, loss, std::vector<data::Example<Tensor, int>>())": BATCHES,
    "predict(two, std::vector<std::tuple<Tensor, Tensor, Tensor>>())": BATCHES,
    "FitOptions().validation(std::vector<std::string>())": BATCHES,
    "checkpoint(two, x)": "checkpoint needs a function or a module that takes the arguments",
}


def faults(compiler):
    calls = "".join(f"void mistake{i}() {{ {call}; }}\n" for i, call in enumerate(MISTAKES))
    command = [compiler, "-std=c++20", "-fsyntax-only", "-Iinclude", "-xc++", "-"]
    report = subprocess.run(
        command, input=CONTEXT + calls, text=True, cwd=ROOT, check=False, capture_output=True
    ).stderr
    errors = re.findall(r"error: .*", report)
    for message in set(MISTAKES.values()):
        expected = list(MISTAKES.values()).count(message)
        found = sum(message in error.replace("\\'", "'") for error in errors)
        if found != expected:
            yield f"{found} errors, and not {expected}, say: {message}"
    messages = re.findall(r"^\S+:\d+:\d+: ", report, re.MULTILINE)
    if len(errors) != len(MISTAKES) or len(messages) > MOST_MESSAGES * len(MISTAKES):
        yield f"{len(MISTAKES)} mistakes should each give one error with few notes, but gave:\n{report}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(sys.argv[1])) or None)
