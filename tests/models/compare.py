"""Runs Wick's examples beside timm and transformers, and Wick's checkpoints in PyTorch. See scripts/compare-models."""

import pathlib
import random
import subprocess
import sys
import tempfile
import unicodedata

import numpy as np
import timm
import torch
import transformers
from PIL import Image, ImageOps
from safetensors.torch import load_file
from sklearn.datasets import load_sample_images

sys.path.insert(0, str(pathlib.Path(__file__).parent.parent / "io/samples"))
import model as sample

BUILD, MODELS = map(pathlib.Path, sys.argv[1:])
SENTENCES = [
    "A man is playing a guitar.",
    "Someone strums an instrument, isn't it (really) 3.14%?",
    "Crème brûlée à l'École, ÅNGSTRÖM, İstanbul, Straße, ΟΔΟΣ",
    "안녕하세요, 한국어 문장입니다.",
    "东京は日本の首都です。がぎぐ",
    "\ufeffa mark,\ta tab, a\u00a0hard space, a soft\u00adhyphen, a bell\a and \U0001f600",
    "[CLS] the [MASK]sat [mask] [a, b]",
    "x" * 101 + " " + "y" * 100,
    "word " * 300,
]


def run(program, *arguments):
    subprocess.run([BUILD / program, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def report(what, value, passed):
    print(f"{'ok  ' if passed else 'FAIL'} {what}: {value:.8g}")
    return passed


def write_images(scratch):
    china, flower = (Image.fromarray(pixels) for pixels in load_sample_images().images)
    images = {
        "china.jpg": china,
        "flower.png": flower,
        "tall.png": flower.crop((170, 0, 471, 427)),
        "small.png": china.resize((50, 33)),
        "grey.png": china.convert("L"),
        "alpha.png": flower.convert("RGBA"),
    }
    for name, image in images.items():
        image.save(scratch / name)
        yield scratch / name


def compare_images(scratch):
    model = timm.create_model("resnet18.a1_in1k").eval()
    model.load_state_dict(load_file(MODELS / "resnet18/model.safetensors"))
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    for path in write_images(scratch):
        run("examples/classify_image", MODELS / "resnet18", path, "--dump", scratch / "dump")
        ours = load_file(scratch / "dump")
        error = (ours["logits"] - model(ours["input"])).abs().max()
        yield report(f"{path.name}, largest error of a logit", error, error < 1e-3)
        # JPEG decoders differ in their rounding. One level of 255 is 0.017 here.
        error = (ours["input"][0] - transform(ImageOps.exif_transpose(Image.open(path)).convert("RGB"))).abs().mean()
        yield report(f"{path.name}, mean error of an input", error, error < 0.005)


def random_sentences(count):
    """Of characters that Unicode had by version 3.2, as tables of different ages disagree on later ones."""
    old = unicodedata.ucd_3_2_0
    stable = [c for c in map(chr, range(1, 0x10000)) if old.category(c) == unicodedata.category(c) not in ("Cs", "Cn")]
    pools = [[c for c in stable if c < limit and c not in "\r\n"] for limit in ("\x7f", "\u0600", "\uffff")] + [[" "]]
    draw = random.Random(0)
    return ["".join(draw.choice(draw.choice(pools)) for _ in range(30)) for _ in range(count)]


def compare_sentences(scratch):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModel.from_pretrained(name).eval()
    sentences = SENTENCES + random_sentences(500)
    (scratch / "lines").write_bytes("".join(line + "\r\n" for line in sentences).encode("utf-8-sig"))
    run("examples/embed_text", MODELS / "minilm", "--file", scratch / "lines", "--dump", scratch / "dump")
    ours = load_file(scratch / "dump")
    unequal, cosines = 0, []
    for i, sentence in enumerate(sentences):
        tokens = tokenizer(sentence, truncation=True, max_length=256, return_tensors="pt")
        if not torch.equal(tokens.input_ids[0], ours[f"ids.{i}"]):
            unequal += 1
            print(ascii(sentence), tokens.input_ids[0].tolist(), ours[f"ids.{i}"].tolist())
        theirs = model(**tokens).last_hidden_state[0].mean(0)
        cosines.append(torch.cosine_similarity(theirs, ours["embeddings"][i], 0).item())
    yield report(f"of {len(sentences)} sentences, those with other token ids", unequal, unequal == 0)
    yield report("least cosine of an embedding", np.min(cosines), np.min(cosines) > 0.9999)


def generated_ids(scratch, prompt, *options):
    """Those of the prompt, and those of the answer if there is one."""
    (scratch / "prompt").write_bytes(prompt.encode())
    command = [BUILD / "examples/generate_text", MODELS / "smollm2", "--file", scratch / "prompt", "--ids", *options]
    lines = subprocess.check_output(list(map(str, command))).splitlines()
    return [[int(token) for token in line.split()] for line in lines]


def compare_generated(scratch):
    # AutoTokenizer would put GPT-2's pre-tokenizer in place of the file's, which also splits off digits.
    tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(MODELS / "smollm2")
    text = (pathlib.Path(__file__).parent / "prompt.txt").read_text() + "\n".join(random_sentences(3000))
    text = text.replace("\ufeff", "")
    (ours,) = generated_ids(scratch, text, "--raw", "--max-tokens=0")
    yield report("tokens of a text, all equal", len(ours), ours == tokenizer.encode(text))

    model = transformers.AutoModelForCausalLM.from_pretrained(MODELS / "smollm2", dtype=torch.float32)
    for question in ("Why is the sky blue?", "Go on: " + " ".join(map(str, range(1, 201)))):
        prompt = tokenizer.apply_chat_template([{"role": "user", "content": question}], add_generation_prompt=True)
        ids = model.generate(torch.tensor([prompt["input_ids"]]), max_new_tokens=64, do_sample=False)[0].tolist()
        if ids[-1] == tokenizer.eos_token_id:
            ids.pop()
        prompt_ids, answer = generated_ids(scratch, question, "--bits=32", "--temperature=0", "--max-tokens=64")
        yield report(f"greedy tokens after {len(prompt_ids)}, all equal", len(answer), prompt_ids + answer == ids)


def compare_trained(scratch):
    run("tests/write_samples", f"{scratch}/", "")
    model = sample.make_model()
    model.load_state_dict(load_file(scratch / "module"))
    error = (sample.evaluate(model) - load_file(scratch / "archive")["output"]).abs().max()
    yield report("a model trained in Wick, largest error of an output", error, error < 1e-5)


with tempfile.TemporaryDirectory() as folder, torch.no_grad():
    comparisons = (compare_images, compare_sentences, compare_generated, compare_trained)
    results = [passed for compare in comparisons for passed in compare(pathlib.Path(folder))]
sys.exit(0 if all(results) else 1)
