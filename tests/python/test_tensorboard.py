"""Event files, read back by a small decoder of protocol buffers."""

import io
import struct
import zlib
from collections import defaultdict

import pytest

import wick
from wick.utils.tensorboard import SummaryWriter

# What TensorBoard 2.21's own writer makes of the scalar "loss", of 0.5, at step 300 and time 1.
RECORD = bytes.fromhex("1b000000000000001a0d9e1309000000000000f03f10ac022a0d0a0b0a046c6f7373150000003f4e5c1fd1")


def varint(stream):
    [byte] = stream.read(1)
    return byte if byte < 128 else byte - 128 + 128 * varint(stream)


def decode(message, *path):
    """The values of each field, in the message that the numbers in `path` lead to."""
    stream, fields = io.BytesIO(message), defaultdict(list)
    while stream.tell() < len(message):
        number, kind = divmod(varint(stream), 8)
        if kind in (1, 5):
            fields[number] += struct.unpack("<d", stream.read(8)) if kind == 1 else struct.unpack("<f", stream.read(4))
        else:
            fields[number].append(varint(stream) if kind == 0 else stream.read(varint(stream)))
    return decode(fields[path[0]][0], *path[1:]) if path else fields


def events(folder):
    """Those after the file's version."""
    [file] = folder.glob("events.out.tfevents.*")
    stream, found = io.BytesIO(file.read_bytes()), []
    while header := stream.read(12):
        found.append(stream.read(int.from_bytes(header[:8], "little") + 4)[:-4])
    return found[1:]


@pytest.mark.parametrize("value", [0.5, wick.tensor([0.5], requires_grad=True)])
def test_a_scalar_is_in_the_file_at_once(tmp_path, value):
    SummaryWriter(tmp_path).add_scalar("loss", value, 300, walltime=1)
    [file] = tmp_path.iterdir()
    assert file.read_bytes().endswith(RECORD)


def test_curves_and_settings_get_runs_of_their_own(tmp_path):
    with SummaryWriter(tmp_path) as writer:
        writer.add_scalars("loss/all", {"train": 1, "test": 2})
        writer.add_hparams({"lr": 0.1}, {"accuracy": 0.75}, run_name="trial")
        writer.add_text("notes", "café")
    assert decode(*events(tmp_path / "loss_all_test"), 5, 1) == {1: [b"loss/all"], 2: [2]}
    settings, result = events(tmp_path / "trial")
    assert decode(settings, 5, 1, 9, 1, 2, 3, 1, 2) == {2: [0.1]}
    assert decode(result, 5, 1) == {1: [b"accuracy"], 2: [0.75]}
    assert decode(*events(tmp_path), 5, 1, 8)[8] == ["café".encode()]


def test_a_histogram_has_its_totals_and_the_bins_in_use(tmp_path):
    SummaryWriter(tmp_path).add_histogram("weights", wick.tensor([1, 1, 3]), bins=[-2, 0, 2, 4, 6])
    assert decode(*events(tmp_path), 5, 1, 5) == {1: [1], 2: [3], 3: [3], 4: [5], 5: [11], 6: [0, 2, 4], 7: [0, 2, 1]}


def test_images_lie_side_by_side(tmp_path):
    writer = SummaryWriter(tmp_path)
    writer.add_images("digits", wick.tensor([0.0, 1.0, 2.0, 0.5]).view(2, 1, 2, 1))
    image = decode(*events(tmp_path), 5, 1, 4)
    assert image[1] == image[2] == [2]
    assert list(zlib.decompressobj().decompress(image[4][0].partition(b"IDAT")[2])) == [0, 0, 255, 0, 255, 127]
    with pytest.raises(ValueError, match="channels"):
        writer.add_image("digit", wick.zeros(8, 8, 3))
