"""The peers' side of `scripts/bench --language-model`. It does the tasks of language_model.cpp, and prints the same.

Usage: language_model_peer.py GGUF generate|prompt|perplexity SIZE SECONDS [flash]    in llama.cpp
       language_model_peer.py FOLDER lora FILE SECONDS                                in PyTorch
       language_model_peer.py FOLDER embed LENGTH SECONDS                             in ONNX Runtime
"""

import ctypes
import math
import os
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy
import runtime_peer
from libraries import CACHE

# language_model.cpp has the same.
GENERATED_TOKENS = 32
LORA_RANK = 8
THREADS = int(os.environ.get("OMP_NUM_THREADS", "2"))


def median_seconds(work: Callable[[], object], least_seconds: float) -> float:
    work()
    times: list[float] = []
    while sum(times) < least_seconds or len(times) < 3:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def memory_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def read_rows(path: str) -> list[list[int]]:
    return [[int(token) for token in line.split()] for line in Path(path).read_text().splitlines()]


class LlamaCpp:
    """llama.cpp through its C interface. Batches are made beforehand, so Python adds one call for each."""

    def __init__(self, gguf: Path, flash_attention: bool) -> None:
        import llama_cpp  # type: ignore[import-not-found]

        self.api = llama_cpp
        self.flash_attention = flash_attention
        self.python_bytes = memory_bytes("VmRSS")
        llama_cpp._logger.set_verbose(False)
        llama_cpp.llama_backend_init()
        options = llama_cpp.llama_model_default_params()
        # A mapped file would stay in memory beside the weights that llama.cpp repacks from it.
        options.load_mode = llama_cpp.LLAMA_LOAD_MODE_NONE
        self.model = llama_cpp.llama_model_load_from_file(os.fsencode(gguf), options)
        if not self.model:
            sys.exit(f"llama.cpp cannot load {gguf}. Delete it, and it will be made again.")

    def start(self, capacity: int) -> None:
        options = self.api.llama_context_default_params()
        options.n_ctx = options.n_batch = capacity
        options.n_threads = options.n_threads_batch = THREADS
        options.flash_attn_type = int(self.flash_attention)
        self.context = self.api.llama_init_from_model(self.model, options)

    def batch(self, tokens: list[int], first: int, all_logits: bool = False) -> ctypes.Structure:
        batch: ctypes.Structure = self.api.llama_batch_init(len(tokens), 0, 1)
        batch.n_tokens = len(tokens)
        for i, token in enumerate(tokens):
            batch.token[i], batch.pos[i], batch.n_seq_id[i], batch.seq_id[i][0] = token, first + i, 1, 0
            batch.logits[i] = all_logits or i == len(tokens) - 1
        return batch

    def feed(self, kept_tokens: int, batches: list[ctypes.Structure]) -> None:
        self.api.llama_memory_seq_rm(self.api.llama_get_memory(self.context), 0, kept_tokens, -1)
        for batch in batches:
            if self.api.llama_decode(self.context, batch) != 0:
                sys.exit("llama_decode failed.")

    def generate(self, context: int, least_seconds: float) -> float:
        self.start(context + GENERATED_TOKENS)
        self.feed(0, [self.batch(list(range(1000, 1000 + context)), 0)])
        batches = [self.batch([1000 + i], context + i) for i in range(GENERATED_TOKENS)]
        return median_seconds(lambda: self.feed(context, batches), least_seconds) / GENERATED_TOKENS

    def prompt(self, length: int, least_seconds: float) -> float:
        self.start(length)
        batches = [self.batch(list(range(1000, 1000 + length)), 0)]
        return median_seconds(lambda: self.feed(0, batches), least_seconds) / length

    def perplexity(self, rows: list[list[int]]) -> float:
        length = len(rows[0]) - 1
        self.start(length)
        shape = (length, self.api.llama_vocab_n_tokens(self.api.llama_model_get_vocab(self.model)))
        losses = []
        for row in rows:
            self.feed(0, [self.batch(row[:-1], 0, all_logits=True)])
            logits = numpy.ctypeslib.as_array(self.api.llama_get_logits(self.context), shape)
            logits = logits - logits.max(1, keepdims=True)
            losses += (numpy.log(numpy.exp(logits).sum(1)) - logits[range(length), row[1:]]).tolist()
        return math.exp(fmean(losses))


def lora_step(folder: Path, rows: list[list[int]]) -> Callable[[], None]:
    """transformers' model in float32. As in Wick's, the projections that read the same input share the first factor."""
    import torch  # type: ignore[import-not-found]
    import transformers  # type: ignore[import-not-found]

    transformers.logging.disable_progress_bar()
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).requires_grad_(False)
    adapters = torch.nn.ModuleList()

    def adapt(*projections: torch.nn.Linear) -> None:
        down = torch.nn.Linear(projections[0].in_features, LORA_RANK, bias=False)
        for projection in projections:
            up = torch.nn.Linear(LORA_RANK, projection.out_features, bias=False)
            torch.nn.init.zeros_(up.weight)
            adapters.extend([down, up])
            projection.register_forward_hook(lambda _, inputs, output, up=up: output + up(down(inputs[0])))

    for layer in model.model.layers:
        adapt(layer.self_attn.q_proj, layer.self_attn.k_proj, layer.self_attn.v_proj)
        adapt(layer.self_attn.o_proj)
        adapt(layer.mlp.gate_proj, layer.mlp.up_proj)
        adapt(layer.mlp.down_proj)
    optimizer = torch.optim.AdamW(adapters.parameters(), fused=True)
    ids = torch.tensor(rows)
    model.train()

    def step() -> None:
        optimizer.zero_grad()
        logits = model(ids[:, :-1], use_cache=False).logits
        torch.nn.functional.cross_entropy(logits.flatten(0, 1), ids[:, 1:].flatten()).backward()
        optimizer.step()

    return step


def minilm_call(length: int) -> Callable[[], Any]:
    """The MiniLM of `--runtimes`, with the weights of its products in ONNX Runtime's dynamic int8."""
    stem = CACHE / "minilm_batch1"
    quantized = stem.with_suffix(".int8.onnx")
    if not quantized.exists():
        from onnxruntime import quantization  # type: ignore[import-not-found]

        CACHE.mkdir(parents=True, exist_ok=True)
        if not stem.with_suffix(".npz").exists():
            runtime_peer.export(stem, "minilm", 1)
        quantization.quantize_dynamic(stem.with_suffix(".onnx"), quantized, op_types_to_quantize=["MatMul"])
    call = runtime_peer.onnx_runtime(quantized, THREADS)
    inputs = {"tokens": numpy.arange(1000, 1000 + length)[None], "mask": numpy.ones((1, length), numpy.int64)}
    return lambda: call(inputs)


def main() -> None:
    model, task, size, seconds = Path(sys.argv[1]), sys.argv[2], sys.argv[3], float(sys.argv[4])
    if task in ("lora", "embed"):
        work = lora_step(model, read_rows(size)) if task == "lora" else minilm_call(int(size))
        # Their memory cannot be told from Python's.
        print(median_seconds(work, seconds), math.nan, math.nan)
        return
    peer = LlamaCpp(model, flash_attention="flash" in sys.argv[5:])
    value = peer.perplexity(read_rows(size)) if task == "perplexity" else getattr(peer, task)(int(size), seconds)
    print(value, memory_bytes("VmHWM") - peer.python_bytes, peer.api.llama_model_size(peer.model))


if __name__ == "__main__":
    main()
