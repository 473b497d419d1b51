"""Records what PyTorch does with seeded arguments, for tests/oracle to compare Wick with. scripts/oracle runs it."""

import argparse
import gzip
import re
import sys
import warnings

import differences
import encode
import layers  # noqa: F401
import mathematics  # noqa: F401
import pointwise  # noqa: F401
import products  # noqa: F401
import simple_layers  # noqa: F401
import spatial  # noqa: F401
import structure  # noqa: F401
import torch
from draw import Draw
from outcomes import gradients, outcome, tensors_in
from subjects import SUBJECTS, require_pinned_version


def functional_case(subject, d, arguments):
    leaves = []
    if (
        subject.differentiates
        and differences.has_right_gradient(subject, arguments)
        and not subject.is_random
        and d.chance(0.7)
    ):
        leaves = [
            each.requires_grad_()
            for each in tensors_in(arguments)
            if differences.takes_gradient(subject, each, arguments)
        ]
    tokens = ["random" if subject.is_random else "functional", *encode.Arguments()(arguments)]
    results, said = outcome(lambda: differences.without_phases(subject.name, subject.call(*arguments)))
    if subject.is_random and results is not None:
        # Its values are not compared, and those of `empty` would differ from one recording to the next.
        said = [
            "gives",
            *encode.results(
                [torch.empty_strided(each.shape, each.stride(), dtype=each.dtype).zero_() for each in results]
            ),
        ]
    tokens += ["may_be_contiguous"] * (subject.name in differences.CONTIGUOUS)
    tokens += ["any_strides"] * subject.has_any_strides + ["any_phases"] * (subject.name in differences.ANY_PHASES)
    if results is None or not leaves or not any(result.requires_grad for result in results):
        return tokens + said
    found, _ = outcome(lambda: gradients(results, leaves))
    # Where a value is not finite, the order of a formula's steps decides which gradients are NaN.
    if found is None or not all(each.isfinite().all() for each in results + leaves + found):
        return tokens + said
    return [*tokens, *said, "gradients", *encode.results(found)]


def overlapping(d, written, arguments):
    """Moves `written` and an input of its dtype into one storage. Returns both lists anew."""
    places = [
        i
        for i, each in enumerate(arguments)
        if isinstance(each, torch.Tensor) and each.dtype == written.dtype and each is not written
    ]
    if not places:
        raise differences.Unrecorded
    place = d.choice(places)
    source = arguments[place]
    step = d.pick(1, 1, 1, 2)
    storage = written.new_zeros(step * (written.numel() + source.numel()) + 1)
    shift = d.pick(0, 1)
    moved = storage[shift::step][: written.numel()].view(written.shape).copy_(written)
    arguments = [moved if each is written else each for each in arguments]
    arguments[place] = storage[::step][: source.numel()].view(source.shape).copy_(source)
    return moved, arguments


def writing_case(subject, d, arguments, form, overlaps):
    """The tensors to write to come first among the arguments, as they do in C++."""
    results, _ = outcome(lambda: subject.call(*arguments))
    if form == "out" and results is None:
        raise differences.Unrecorded
    written = (
        [arguments[0]]
        if form == "in_place"
        else [d.laid_out(torch.zeros(each.shape, dtype=each.dtype)) for each in results]
    )
    if overlaps:
        written[0], arguments = overlapping(d, written[0], arguments)
    tokens = encode.Arguments()(arguments if form == "in_place" else written + arguments)
    differences.leave_out(subject, arguments)
    _, apart = outcome(lambda: tensors_in(subject.call(*arguments))[: len(written)])
    changed, said = outcome(
        lambda: subject.in_place(*arguments) if form == "in_place" else subject.out(written, *arguments)
    )
    if overlaps and "unsupported operation" not in str(said[1]):
        if results is None or changed is None or changed[0].dtype != results[0].dtype:
            raise differences.Unrecorded
        return [form, *tokens, "may_throw", *apart]
    return [form, *tokens, *said]


def record(subject, seed):
    d = Draw(f"{subject.name} {seed}")
    torch.manual_seed(d.getrandbits(32))
    arguments = subject.draw(d)
    differences.leave_out(subject, arguments)
    forms = ["in_place"] * (subject.in_place is not None) + ["out"] * (
        subject.out is not None and subject.name not in differences.BROKEN_OUT
    )
    if not forms or subject.is_random or d.chance(0.6):
        return functional_case(subject, d, arguments)
    return writing_case(subject, d, arguments, d.choice(forms), d.chance(0.35))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", help="the gzipped file to write")
    parser.add_argument("--cases", type=int, default=20, help="for each subject")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="a pattern that the subjects' names must match")
    flags = parser.parse_args()
    require_pinned_version()
    print(f"Recording {flags.cases} cases of each subject, with seed {flags.seed}.")
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    # Its fused encoder layer mistakes floating masks, and oneDNN's GELU a strided `out`.
    torch.backends.mha.set_fastpath_enabled(False)
    torch.backends.mkldnn.enabled = False

    with gzip.GzipFile(flags.output, "wb", mtime=0) as output:
        for subject in (each for each in SUBJECTS if re.search(flags.only, each.name)):
            recorded = 0
            for attempt in range(20 * flags.cases):
                try:
                    tokens = record(subject, f"{flags.seed} {attempt}")
                except differences.Unrecorded:
                    continue
                output.write(" ".join(map(str, [subject.name, *tokens])).encode() + b"\n")
                recorded += 1
                if recorded == flags.cases:
                    break
            else:
                sys.exit(f"Only {recorded} cases of {subject.name} could be recorded; draw more that PyTorch accepts.")


main()
