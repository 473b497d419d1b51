"""Twelve well-known architectures: at full size and pretrained where weights exist, or shrunk to a few kilobytes."""

import importlib.metadata
import pathlib

import timm
import torch
import transformers as hf
from sample import BATCH, LENGTH, Sample
from torch import Tensor, nn
from torch.nn import functional


class Outputs(nn.Module):
    """Gives a model of transformers positional arguments and plain results, as tracing needs."""

    def __init__(self, model, inputs, outputs, **settings):
        super().__init__()
        self.model, self.inputs, self.outputs, self.settings = model, inputs, outputs, settings

    def forward(self, first, second=None, third=None):
        result = self.model(**dict(zip(self.inputs, (first, second, third), strict=False)), **self.settings)
        results = tuple(result[name] for name in self.outputs)
        return results if len(results) > 1 else results[0]


def convolutions(channels_in, channels):
    layers = []
    for width in (channels_in, channels):
        layers += [nn.Conv2d(width, channels, 3, padding=1, bias=False), nn.BatchNorm2d(channels), nn.ReLU(True)]
    return nn.Sequential(*layers)


class UNet(nn.Module):
    def __init__(self, widths):
        super().__init__()
        self.down = nn.ModuleList(convolutions(a, b) for a, b in zip([3, *widths], widths, strict=False))
        pairs = list(zip(widths[1:], widths, strict=False))[::-1]
        self.grow = nn.ModuleList(nn.ConvTranspose2d(a, b, 2, 2) for a, b in pairs)
        self.up = nn.ModuleList(convolutions(2 * b, b) for _, b in pairs)
        self.head = nn.Conv2d(widths[0], 2, 1)

    def forward(self, x):
        skips = []
        for depth, block in enumerate(self.down):
            x = block(x if depth == 0 else functional.max_pool2d(x, 2))
            skips.append(x)
        skips.pop()
        for grow, block in zip(self.grow, self.up):  # noqa: B905 TorchScript has no `strict`.
            x = block(torch.cat([skips.pop(), grow(x)], 1))
        return functional.interpolate(self.head(x), scale_factor=2.0, mode="bilinear")


class Detector(nn.Module):
    """A feature pyramid of three levels, with one head that decodes a box and class scores at each position."""

    def __init__(self, width, classes):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, width, 4, 4), nn.SiLU())
        self.stages = nn.ModuleList(
            nn.Sequential(nn.Conv2d(width, width, 3, 2, 1), nn.BatchNorm2d(width), nn.SiLU()) for _ in range(3)
        )
        self.tower = nn.Sequential(nn.Conv2d(width, width, 3, 1, 1), nn.GroupNorm(2, width), nn.SiLU())
        self.predict = nn.Conv2d(width, 4 + classes, 1)

    def decode(self, features: Tensor, stride: int) -> Tensor:
        raw = self.predict(self.tower(features)).permute(0, 2, 3, 1)
        rows, columns = torch.meshgrid(torch.arange(raw.size(1)), torch.arange(raw.size(2)), indexing="ij")
        centres = torch.stack((columns, rows), -1) + raw[..., :2].sigmoid()
        sizes = raw[..., 2:4].clamp(max=4.0).exp()
        boxes = torch.cat((centres - sizes / 2, centres + sizes / 2), -1) * stride
        return torch.cat((boxes, raw[..., 4:].sigmoid()), -1).flatten(1, 2)

    def forward(self, images):
        x = self.stem(images)
        levels = []
        for stage in self.stages:
            x = stage(x)
            levels.append(x)
        for i in range(len(levels) - 2, -1, -1):
            levels[i] = levels[i] + functional.interpolate(levels[i + 1], size=levels[i].shape[-2:])
        found = torch.cat([self.decode(level, 8 << i) for i, level in enumerate(levels)], 1)
        return {"boxes": found[..., :4], "scores": found[..., 4:].amax(-1)}


class Tagger(nn.Module):
    def __init__(self, words, width):
        super().__init__()
        self.embedding = nn.Embedding(words, width)
        self.lstm = nn.LSTM(width, width, 2, batch_first=True, bidirectional=True, dropout=0.1)
        self.tags = nn.Linear(2 * width, 9)

    def forward(self, words):
        return self.tags(self.lstm(self.embedding(words))[0]).log_softmax(-1)


def images(*sizes):
    # Coarse values make small files.
    return [(torch.randn(batch, 3, side, side).round(),) for batch, side in sizes]


def texts(words, sizes):
    cases = []
    for batch, length in sizes:
        mask = torch.ones(batch, length, dtype=torch.long)
        mask[1:, -2:] = 0
        cases.append((torch.randint(words, (batch, length)), mask))
    return cases


def pretrained(kind, name, small, **shrunk):
    if small:
        return kind(kind.config_class(**shrunk))
    return kind.from_pretrained(name, dtype=torch.float32)


def with_statistics(model, example):
    """Gives the batch norms of an untrained model the statistics that keep its activations in range."""
    with torch.no_grad():
        for _ in range(30):
            model(*example)
    return model


def image_sample(model, side, untrained):
    inputs = images((2, side), (1, side), (3, side))
    return Sample(with_statistics(model, inputs[0]) if untrained else model, inputs, [{0: BATCH}])


def resnet50(small):
    if small:
        shrunk = {"layers": (1, 1, 1, 1), "channels": (2, 2, 2, 2), "stem_width": 2, "stem_type": "deep"}
        model = timm.create_model("resnet50", **shrunk, num_classes=3, zero_init_last=False)
        return image_sample(model, 12, True)
    return image_sample(timm.create_model("resnet50.a1_in1k", pretrained=True), 224, False)


def mobilenet(small):
    if small:
        blocks = [["ds_r1_k3_s1_e1_c8_nre"], ["ir_r2_k5_s2_e2_c8_se0.25"]]
        model = timm.models.MobileNetV3(timm.models._efficientnet_builder.decode_arch_def(blocks), num_classes=3,
                                        stem_size=8, num_features=8, act_layer=nn.Hardswish)  # fmt: skip
        return image_sample(model, 12, True)
    return image_sample(timm.create_model("mobilenetv3_large_100.ra_in1k", pretrained=True), 224, False)


ENCODER = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
TEXT = ["input_ids", "attention_mask"]


def vit(small):
    shrunk = ENCODER | {"intermediate_size": 16, "image_size": 8, "patch_size": 4}
    model = pretrained(hf.ViTForImageClassification, "google/vit-base-patch16-224", small, **shrunk)
    return image_sample(Outputs(model, ["pixel_values"], ["logits"]), 8 if small else 224, False)


def dinov2(small):
    model = pretrained(hf.Dinov2Model, "facebook/dinov2-small", small, **ENCODER, image_size=20, patch_size=4)
    outputs = Outputs(model, ["pixel_values"], ["last_hidden_state", "pooler_output"])
    return image_sample(outputs, 12 if small else 224, False)


def pyramid_sample(model, multiple, steps):
    side = multiple * torch.export.Dim("side", min=2, max=64)
    inputs = images((2, multiple * steps), (1, multiple * steps), (3, multiple * (steps + 1)))
    return Sample(with_statistics(model, inputs[0]), inputs, [{0: BATCH, 2: side, 3: side}])


def unet(small):
    return pyramid_sample(UNet([2, 4]), 2, 3) if small else pyramid_sample(UNet([32, 64, 128, 256]), 8, 16)


def detector(small):
    inputs = images((2, 40), (1, 44), (1, 33)) if small else images((2, 416), (1, 416), (3, 320))
    model = with_statistics(Detector(4, 2) if small else Detector(128, 80), inputs[0])
    return Sample(model, inputs, [{0: BATCH, 2: torch.export.Dim.AUTO, 3: torch.export.Dim.AUTO}])


def text_sample(model, outputs, small, **settings):
    sizes = [(2, 5), (1, 4), (3, 7)] if small else [(2, 32), (1, 128), (3, 19)]
    return Sample(
        Outputs(model, TEXT, outputs, **settings), texts(20 if small else 9000, sizes), [{0: BATCH, 1: LENGTH}] * 2
    )


def bert(small):
    shrunk = ENCODER | {"intermediate_size": 16, "vocab_size": 20, "max_position_embeddings": 16}
    model = pretrained(hf.BertModel, "google-bert/bert-base-uncased", small, **shrunk)
    return text_sample(model, ["last_hidden_state", "pooler_output"], small)


def gpt2(small):
    shrunk = {"n_embd": 8, "n_layer": 1, "n_head": 2, "vocab_size": 20, "n_positions": 16}
    model = pretrained(hf.GPT2LMHeadModel, "openai-community/gpt2", small, **shrunk)
    return text_sample(model, ["logits"], small, use_cache=False)


def llama(small):
    shrunk = ENCODER | {"intermediate_size": 16, "vocab_size": 20, "num_key_value_heads": 1}
    model = pretrained(hf.LlamaForCausalLM, "HuggingFaceTB/SmolLM2-135M-Instruct", small, **shrunk)
    return text_sample(model, ["logits"], small, use_cache=False)


def t5(small):
    shrunk = {"d_model": 8, "d_kv": 4, "d_ff": 16, "num_layers": 1, "num_heads": 2, "vocab_size": 20}
    sample = text_sample(pretrained(hf.T5ForConditionalGeneration, "google-t5/t5-small", small, **shrunk), [], small)
    model = Outputs(sample.model.model, [*TEXT, "decoder_input_ids"], ["logits"], use_cache=False)
    inputs = [(ids, mask, ids[:, : ids.size(1) // 2 + 1].clone()) for ids, mask in sample.inputs]
    return Sample(model, inputs, [{0: BATCH, 1: LENGTH}] * 3)


def whisper(small):
    shrunk = {"d_model": 8, "vocab_size": 20, "num_mel_bins": 4, "max_source_positions": 6, "max_target_positions": 16}
    for half in ("encoder", "decoder"):
        shrunk |= {f"{half}_layers": 1, f"{half}_attention_heads": 2, f"{half}_ffn_dim": 16}
    shrunk |= dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id", "decoder_start_token_id"], 0)
    model = pretrained(hf.WhisperForConditionalGeneration, "openai/whisper-tiny", small, **shrunk)
    sound = (4, 12) if small else (80, 3000)
    sizes = [(2, 5), (1, 12), (3, 7)]
    inputs = [(torch.randn(batch, *sound), torch.randint(20, (batch, length))) for batch, length in sizes]
    outputs = Outputs(model, ["input_features", "decoder_input_ids"], ["logits"], use_cache=False)
    return Sample(outputs, inputs, [{0: BATCH}, {0: BATCH, 1: LENGTH}])


def tagger(small):
    words, width, length = (20, 4, 5) if small else (20000, 256, 40)
    inputs = [(torch.randint(words, sizes),) for sizes in [(2, length), (1, length), (3, length), (3, length + 3)]]
    return Sample(Tagger(words, width), inputs, [{0: BATCH}])


def resnet18():
    return image_sample(timm.create_model("resnet18.a1_in1k", pretrained=True), 224, False)


def encoder():
    model = nn.TransformerEncoder(nn.TransformerEncoderLayer(384, 6, 1536), 6)
    return Sample(model, [(torch.randn(128, batch, 384),) for batch in (2, 1)], [{1: BATCH}])


def silero():
    """Voice activity detection over a stream of chunks, by the TorchScript file in the package silero-vad."""
    folder = pathlib.Path(str(importlib.metadata.distribution("silero-vad").locate_file("silero_vad")))
    time = torch.arange(512 * 60) / 16000
    pitch = 2 * torch.pi * (120 * time + 4 * torch.sin(9 * time))
    vowel = sum(torch.sin(k * pitch) / (1 + ((120 * k - f) / 90) ** 2) for k in range(1, 25) for f in (700, 1200, 2500))
    sound = 0.1 * vowel * torch.sin(7 * time).clamp(min=0) + 0.003 * torch.randn_like(time)
    inputs = [(chunk.clone(), 16000) for chunk in sound.split(512)] + [(sound[:512].view(2, 256).clone(), 8000)]
    return Sample(folder / "data/silero_vad.jit", inputs, ways=["scripted.pt"])


# The benchmarks have the first two in C++ too.
FULL_SIZE_ONLY = [resnet18, encoder, silero]
MODELS = [resnet50, mobilenet, vit, dinov2, unet, detector, bert, gpt2, llama, t5, whisper, tagger]
