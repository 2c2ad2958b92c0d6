import msgpack
import numpy as np
import pytest

import hyperpact as hp
from hyperpact.protocol.wire import decode, encode


@pytest.mark.parametrize("dtype", [bool, np.int8, np.int32, np.uint32, np.float32, np.float64])
@pytest.mark.parametrize("shape", [(), (0,), (5,), (0, 3), (4, 3)])
def test_arrays_keep_their_type_and_shape_and_arrive_writable(dtype, shape):
    array = np.asarray(np.random.default_rng(0).random(shape) * 9).astype(dtype).T
    (arrived,) = decode(encode([array]))
    np.testing.assert_array_equal(arrived, array, strict=True)
    assert arrived.flags.writeable


def test_plain_data_is_plain_msgpack():
    message = {
        "offer": [1, 2],
        "time": np.float64(0.1),
        "seat": np.int32(3),
        "done": np.True_,
        "gap": -np.inf,
    }
    assert msgpack.unpackb(encode(message)) == decode(encode(message)) == message


def test_whole_numbers_of_any_size_travel():
    assert decode(encode([10**50, -(2**64)])) == [10**50, -(2**64)]


@pytest.mark.parametrize("content", [np.array([object()]), hp.generate(2, 2, 1).party("p1").graph])
def test_objects_cannot_travel(content):
    with pytest.raises(TypeError, match="cannot hold"):
        encode(content)
