"""Writes a Llama as llama.cpp's GGUF, for `scripts/bench --language-model`.

Usage: write_gguf.py FOLDER F32|F16 OUTPUT      converts a Hugging Face folder
       write_gguf.py GGUF Q8_0|Q4_0 OUTPUT      runs llama.cpp's quantiser with its defaults
"""

import ctypes
import json
import os
import sys
from pathlib import Path

import gguf  # type: ignore[import-not-found]
import llama_cpp  # type: ignore[import-not-found]


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def convert(folder: Path, file_type: str, output: Path) -> None:
    from safetensors.torch import load_file  # type: ignore[import-not-found]

    config = json.loads((folder / "config.json").read_text())
    head_dim = config["hidden_size"] // config["num_attention_heads"]
    writer = gguf.GGUFWriter(output, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_tokenizer(writer, folder)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weight in load_file(folder / "model.safetensors").items():
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates adjacent features, and Hugging Face those that are half a head apart.
            weight = weight.unflatten(0, (-1, 2, head_dim // 2)).transpose(1, 2).flatten(0, 2)
        weight = weight.half() if file_type == "F16" and weight.dim() == 2 else weight.float()
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weight.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def quantize(source: Path, file_type: str, output: Path) -> None:
    options = llama_cpp.llama_model_quantize_default_params()
    options.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{file_type}")
    llama_cpp._logger.set_verbose(False)
    if llama_cpp.llama_model_quantize(os.fsencode(source), os.fsencode(output), ctypes.byref(options)) != 0:
        sys.exit(f"llama.cpp could not quantise {source}.")


if __name__ == "__main__":
    (quantize if sys.argv[2].startswith("Q") else convert)(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
