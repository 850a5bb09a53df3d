import torch
from listing import call, floats, op, program

scale, zero = floats(2, low=0.1, high=0.5), torch.tensor([1, 3], dtype=torch.int32)
op("chain_matmul", floats(2, 3), floats(3, 4), floats(4, 2)).only("grad")
op("fake_quantize_per_tensor_affine", floats(2, 6), 0.25, 2, 0, 7).only("special", "strided")
op("fake_quantize_per_channel_affine", floats(2, 6), scale, zero, 0, 0, 7).only("strided")
call("chain_matmul", floats(2, 3))
call("chain_matmul", floats(2, 3), floats(3))
call("fake_quantize_per_tensor_affine", floats(3), torch.tensor(0.1), zero[0], -8, 7)
call("fake_quantize_per_tensor_affine", floats(3).double(), 0.1, 0, -8, 7)
call("fake_quantize_per_tensor_affine", floats(3), 0.1, 0, 5, 0)
call("fake_quantize_per_tensor_affine", floats(3), 0.1, 300, 0, 255)
call("fake_quantize_per_channel_affine", floats(2, 3), scale, zero + 0.5, 0, 0, 9)
for wrong in (
    (scale.double(), zero, 0),
    (scale, zero.long(), 0),
    (scale, zero[:1], 0),
    (scale, zero, 1),
    (scale, zero, -2),
):
    call("fake_quantize_per_channel_affine", floats(2, 3), *wrong, 0, 9)

with program("fake_quantize_per_tensor_affine") as at:
    x = at.value(floats(8)).requires_grad_()
    at.fake_quantize_per_tensor_affine(x, 0.25, 2, 0, 7).sum().backward()
    at.value(x.grad)

with program("detach_") as at:
    y = at.value(floats(2)).requires_grad_().exp()
    at.same(at.detach_(y), y)
    at.repr(y)
