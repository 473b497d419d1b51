"""Storages, and the copies and pickles of tensors."""

import copy
import io
import pickle

import pytest

import wick


class Tagged(wick.Tensor):
    __slots__ = ("slot",)


def through_pickle(obj):
    return pickle.loads(pickle.dumps(obj))


def through_save(obj):
    file = io.BytesIO()
    wick.save(obj, file)
    file.seek(0)
    return wick.load(file, weights_only=False)


COPIES = [copy.deepcopy, through_pickle, through_save]


@pytest.mark.parametrize("duplicate", COPIES)
def test_copied_views_share_with_each_other_and_not_with_the_original(duplicate):
    base = wick.zeros(2, 3)
    new_base, column, again = duplicate([base, base[:, 1], base])
    column.fill_(1)
    assert again is new_base
    assert (column.storage_offset(), column.stride()) == (1, (3,))
    assert new_base.tolist() == [[0, 1, 0]] * 2
    assert not base.any()


@pytest.mark.parametrize("duplicate", [*COPIES, copy.copy])
def test_a_copy_keeps_its_class_attributes_and_requires_grad(duplicate):
    tensor = wick.ones(2).as_subclass(Tagged).requires_grad_()
    tensor.note, tensor.slot = "text", [1]
    result = duplicate(tensor)
    assert (type(result), result.note, result.slot) == (Tagged, "text", [1])
    assert result.requires_grad
    assert result.is_leaf


@pytest.mark.parametrize("duplicate", COPIES)
def test_empty_and_meta_tensors_are_copied(duplicate):
    empty, meta = duplicate([wick.ones(4)[4:], wick.ones(2, 3, device="meta").T])
    assert empty.shape == (0,)
    assert (meta.device.type, meta.stride()) == ("meta", (1, 3))


def test_deepcopy_copies_a_gradient_and_refuses_a_history():
    leaf = wick.ones(2, requires_grad=True)
    (3 * leaf).sum().backward()
    copy.deepcopy(leaf).grad.add_(1)
    assert copy.deepcopy(leaf).grad.tolist() == [3, 3]
    with pytest.raises(RuntimeError, match="leaf"):
        copy.deepcopy(leaf * 2)


def test_a_storage_is_the_memory_of_all_views():
    tensor = wick.tensor([1, 2, 3], dtype=wick.int16)
    storage = tensor[1:].untyped_storage()
    assert storage is tensor.untyped_storage()
    assert (storage.tolist(), storage.data_ptr()) == ([1, 0, 2, 0, 3, 0], tensor.data_ptr())
    storage[2:4][1] = 1
    tensor.storage()[0] = 7
    assert tensor.tolist() == [7, 258, 3]
    assert isinstance(tensor.storage(), wick.ShortStorage)
    assert not isinstance(tensor.storage(), wick.FloatStorage)


def test_set_views_a_storage_within_its_bounds():
    storage = wick.FloatStorage([0, 1, 2, 3, 4])
    assert wick.empty(0).set_(storage, 1, (2, 2), (1, 2)).tolist() == [[1, 3], [2, 4]]
    with pytest.raises(RuntimeError):
        wick.empty(0).set_(storage, 1, (5,))


def test_a_storage_grows_under_its_tensors_but_never_shrinks_under_them():
    tensor = wick.ones(2)
    storage = tensor.untyped_storage().resize_(1 << 20)
    with pytest.raises(RuntimeError, match="shrink"):
        storage.resize_(4)
    assert tensor.tolist() == [1, 1]
    del tensor
    assert storage.resize_(4).tolist() == [0, 0, 128, 63]


def test_from_buffer_copies_in_either_byte_order():
    assert wick.ShortStorage.from_buffer(b"\1\0", "little").tolist() == [1]
    assert wick.ShortStorage.from_buffer(b"\1\0", "big").tolist() == [256]


@pytest.mark.parametrize(("shared", "expected"), [(False, b"\0\1\0\2"), (True, b"\0\1\7\0")])
def test_writes_reach_a_mapped_file_only_if_it_is_shared(tmp_path, shared, expected):
    path = tmp_path / "bytes"
    path.write_bytes(b"\0\1\0\2")
    part = wick.UntypedStorage.from_file(path, shared=shared, nbytes=4)[2:]
    tensor = wick.asarray(part, dtype=wick.uint8).view(wick.int16)
    assert tensor.tolist() == [512]
    tensor.fill_(7)
    assert path.read_bytes() == expected


def test_unaligned_bytes_of_a_file_can_be_viewed_as_wider_elements(tmp_path):
    (tmp_path / "bytes").write_bytes(b"\0" + (258).to_bytes(8, "little"))
    part = wick.UntypedStorage.from_file(tmp_path / "bytes", nbytes=9)[1:]
    assert wick.asarray(part, dtype=wick.uint8).view(wick.int64).tolist() == [258]
