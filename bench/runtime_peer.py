"""Exports the models of `scripts/bench --runtimes`, and times them in ONNX Runtime or OpenVINO.

Usage: runtime_peer.py export STEM MODEL BATCH
       runtime_peer.py RUNTIME FILE THREADS SECONDS    prints the median seconds of a call
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy

Arrays = dict[str, Any]


def export(stem: Path, name: str, batch: int) -> None:
    """Writes one model as an exported program and as the ONNX of that, with its inputs and PyTorch's output."""
    import timm  # type: ignore[import-not-found]
    import torch  # type: ignore[import-not-found]
    import transformers  # type: ignore[import-not-found]

    class MiniLM(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            sizes = {"hidden_size": 384, "num_hidden_layers": 6, "num_attention_heads": 12, "intermediate_size": 1536}
            self.bert = transformers.BertModel(transformers.BertConfig(**sizes), add_pooling_layer=False)

        def forward(self, tokens: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
            return self.bert(tokens, mask).last_hidden_state

    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    if name == "minilm":
        model = MiniLM()
        inputs = {"tokens": torch.randint(30000, (batch, 128)), "mask": torch.ones(batch, 128, dtype=torch.long)}
    else:
        options = {"zero_init_last": False} if name.startswith("resnet") else {}
        model, inputs = timm.create_model(name, **options), {"images": torch.randn(batch, 3, 224, 224)}
        # With the statistics of real batches, the activations keep the size that they have in a trained model.
        torch.optim.swa_utils.update_bn([torch.randn(8, 3, 224, 224)], model)
    arguments = tuple(inputs.values())
    program = torch.export.export(model.eval(), arguments)
    torch.export.save(program, f"{stem}.pt2")
    torch.save(arguments, f"{stem}.inputs")
    torch.onnx.export(program, arguments, f"{stem}.onnx", input_names=list(inputs), verbose=False)
    numpy.savez(f"{stem}.npz", expected=model(*arguments), **inputs)


def onnx_runtime(path: Path, threads: int) -> Callable[[Arrays], Any]:
    import onnxruntime  # type: ignore[import-not-found]

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return lambda inputs: session.run(None, inputs)[0]


def open_vino(path: Path, threads: int) -> Callable[[Arrays], Any]:
    import openvino  # type: ignore[import-not-found]

    options = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": threads}
    request = openvino.Core().compile_model(path, "CPU", options).create_infer_request()
    return lambda inputs: request.infer(inputs, share_inputs=True, share_outputs=True)[0]


def time_calls(call: Callable[[Arrays], Any], inputs: Arrays, least_seconds: float) -> float:
    expected = inputs.pop("expected")
    for _ in range(4):
        numpy.testing.assert_allclose(call(inputs), expected, atol=1e-3 * abs(expected).max())
    times: list[float] = []
    while sum(times) < least_seconds or len(times) < 5:
        start = time.perf_counter()
        call(inputs)
        times.append(time.perf_counter() - start)
    return median(times)


def main() -> None:
    command, path = sys.argv[1], Path(sys.argv[2])
    if command == "export":
        export(path, sys.argv[3], int(sys.argv[4]))
        return
    call = {"onnxruntime": onnx_runtime, "openvino": open_vino}[command](path, int(sys.argv[3]))
    print(time_calls(call, dict(numpy.load(path.with_suffix(".npz"))), float(sys.argv[4])))


if __name__ == "__main__":
    main()
