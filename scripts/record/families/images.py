"""Convolution, pooling, padding and resampling."""

import math

import torch
from listing import call, floats, ints, op, program

F = "nn.functional."
ATEN = "ops.aten."


def image(spatial: int, channels: int = 2) -> torch.Tensor:
    return floats(2, channels, *[3, 4, 5][-spatial:]) if spatial < 3 else floats(1, channels, 3, 4, 4)


def last(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.contiguous(memory_format=torch.channels_last)


for n in (1, 2, 3):
    op(f"{F}conv{n}d", image(n), floats(2, 2, *[2] * n), floats(2), 2, 1)
    op(f"conv{n}d", image(n)[0], floats(4, 1, *[2] * n), None, 1, "same", 1, 2).only("grad", "mistakes")
    op(f"conv{n}d", image(n), floats(1, 2, *[2] * n), padding="valid", dilation=2).only("grad", "dtypes", "mistakes")
    op(f"{F}conv_transpose{n}d", image(n)[:1], floats(2, 1, *[2] * n), floats(1), 2, 1, 1).without("special")
    op(f"conv_transpose{n}d", image(n)[0], floats(2, 1, *[2] * n), floats(2), 1, 1, 1, 2, 2).only("grad")

    op(f"{F}max_pool{n}d", image(n), 2)
    op(f"{F}max_pool{n}d", image(n)[0], 2, 2, 1, 2, True, True).only("grad", "special", "mistakes")
    call(f"{F}max_pool{n}d_with_indices", ints(*image(n).shape).float(), 3, 1, 1)
    call(f"max_pool{n}d", image(n), [2] * n, ceil_mode=True)
    op(f"{F}avg_pool{n}d", image(n), 2)
    for counts_padding in (True, False):
        op(f"{F}avg_pool{n}d", image(n)[0], 3, 2, 1, True, counts_padding).only("grad")
    op(f"{F}adaptive_avg_pool{n}d", image(n), 3)
    op(f"{F}adaptive_avg_pool{n}d", image(n), 1).only("grad")
    op(f"{F}adaptive_avg_pool{n}d", floats(1, *[4] * n), [2] * n).only("grad")
    op(f"{F}adaptive_max_pool{n}d", image(n), 3, True)
    op(f"{F}adaptive_max_pool{n}d_with_indices", floats(1, *[4] * n), [2] * n).only("grad")
    op(f"{F}lp_pool{n}d", image(n), 2, 2).only("grad", "empty")
    for norm in (1.5, math.inf, -math.inf, 0):
        call(f"{F}lp_pool{n}d", image(n).abs(), norm, 2, 1, True)

    maxima, indices = getattr(torch.nn.functional, f"max_pool{n}d")(image(n), 2, return_indices=True)
    op(f"{F}max_unpool{n}d", maxima, indices, 2, output_size=list(image(n).shape))
    call(f"{F}max_unpool{n}d", maxima, indices + 99, 2)

    for mode in ("constant", "reflect", "replicate", "circular"):
        op(f"{F}pad", image(n, 1), [2, 1, 0, 1, 1, -1][: 2 * n], mode).only("grad", "dtypes", "empty", "mistakes")
    for edge in ("reflection", "replication"):
        call(f"{ATEN}{edge}_pad{n}d.default", image(n)[0], [-1, 2] * n)

    linear = ["linear", "bilinear", "trilinear"][n - 1]
    for mode in ("nearest", "nearest-exact", "area", linear):
        op(f"{F}interpolate", image(n, 1), [5, 2, 7][-n:], mode=mode).without("special", "complex_grad")
        op(f"{F}interpolate", image(n, 1), scale_factor=1.7, mode=mode).only("grad")
        call(f"{F}interpolate", image(n, 1), scale_factor=1.2, mode=mode)
    op(f"{F}interpolate", image(n, 1), 3, mode=linear, align_corners=True).only("grad", "special")
    call(f"{F}interpolate", image(n, 1), scale_factor=[0.7] * n, mode=linear, recompute_scale_factor=True)
    for name in (f"upsample_nearest{n}d", f"_upsample_nearest_exact{n}d"):
        call(f"{ATEN}{name}.vec", image(n, 1), None, [1.5] * n)
        call(f"{ATEN}{name}.default", image(n, 1), [5] * n, *[1.4] * n)
    call(f"{ATEN}upsample_{linear}{n}d.default", image(n, 1), [5] * n, False, *[1.4] * n)

for n in (2, 3):
    x, ones = image(n), [1] * n
    window = ([2] * n, ones, [0] * n)
    maxima, indices = getattr(torch.ops.aten, f"max_pool{n}d_with_indices")(x, *window)
    grad = floats(*maxima.shape)
    call(f"{ATEN}max_pool{n}d_with_indices.default", x, *window)
    call(f"{ATEN}max_pool{n}d_with_indices_backward.default", grad, x, *window, ones, False, indices)
    call(f"{ATEN}avg_pool{n}d_backward.default", grad, x, *window, False, True, 3)
    call(f"{ATEN}_adaptive_avg_pool{n}d.default", x, ones)
    call(f"{ATEN}_adaptive_avg_pool{n}d_backward.default", grad, x)
    call(f"{ATEN}adaptive_max_pool{n}d.default", x, [7] * n)
    call(f"{F}adaptive_avg_pool{n}d", x, [None] * (n - 1) + [2])
    op(f"{F}avg_pool{n}d", x, 2, divisor_override=-3).only("grad", "dtypes")

    x, samples = floats(1, 2, *[5] * n), floats(1, 2, n, low=0, high=1)
    op(f"{F}fractional_max_pool{n}d", x, 2, 3, return_indices=True, _random_samples=samples).without("special")
    call(f"{F}fractional_max_pool{n}d_with_indices", x[0], 1, output_ratio=[0.7] * n)

    grid = floats(len(image(n)), *[2] * n, n, low=-1.6, high=1.6)
    op(f"{F}grid_sample", image(n), grid, align_corners=False)
    for mode in ["nearest", "bilinear", "bicubic"][: 5 - n]:
        for padding in ("zeros", "border", "reflection"):
            for aligns in (True, False):
                op(f"{F}grid_sample", image(n, 1), grid * 2, mode, padding, aligns).only("grad")
    call(f"grid_sampler_{n}d", image(n), grid, 0, 1, True)
    for aligns in (True, False):
        op(f"{F}affine_grid", floats(2, n, n + 1), [2, 1, *[2, 2, 3][-n:]], aligns).only("grad", "dtypes", "mistakes")
        call(f"{F}affine_grid", floats(1, n, n + 1), [1, 1, *[2, 1, 3][-n:]], aligns)

pixels = ints(1, 2, 7, 9, high=256, dtype=torch.uint8)
for mode, antialias in [
    ("bilinear", False),
    ("bicubic", False),
    ("bilinear", True),
    ("bicubic", True),
    ("lanczos", True),
]:
    op(f"{F}interpolate", floats(1, 1, 4, 11), [6, 3], mode=mode, antialias=antialias).only("grad", "dtypes", "empty")
    op(f"{F}interpolate", floats(1, 1, 6, 7), scale_factor=[0.6, 1.3], mode=mode, antialias=antialias).only("grad")
    call(f"{F}interpolate", pixels, [11, 4], mode=mode, antialias=antialias)
    call(f"{F}interpolate", pixels, [3, 9], mode=mode, antialias=antialias, align_corners=True)
call(f"{F}upsample", image(2), 3, mode="bicubic", align_corners=True)
call(f"{F}upsample_nearest", image(2), scale_factor=2)
call(f"{F}upsample_bilinear", image(2), [2, 7])

for transposed in (False, True):
    x, weight, settings = image(2), floats(2, 2, 2, 3), ([2], [1], [1], transposed, [0], 1)
    grad = floats(*torch.convolution(x, weight, None, *settings).shape)
    call("convolution", x, weight, floats(2), *settings)
    call("_convolution", x, weight, None, *settings, False, False, True, True)
    op(f"{ATEN}convolution_backward.default", grad, x, weight, [2], *settings, [True] * 3).only("grad")
op("conv_transpose1d", floats(2, 1, 1), floats(1, 1, 2), floats(1), 1, 1).only("grad")
op("conv_tbc", floats(4, 2, 3), floats(2, 3, 2), floats(2), 1).only("grad", "mistakes")

op(f"{F}unfold", image(2), [2, 3], [2, 1], [0, 1], [1, 2])
op(f"{F}fold", floats(2, 8, 6), [3, 4], 2)
call(f"{ATEN}im2col.default", image(2)[0], [2, 2], [1, 1], [1, 1], [2, 2])
call(f"{ATEN}col2im.default", floats(4, 4), [3, 3], [2, 2], [1, 1], [1, 1], [2, 2])
op("constant_pad_nd", floats(2, 3), [2, -1, 1, 0], 3)
op("pixel_shuffle", floats(2, 8, 1, 3), 2)
op("pixel_unshuffle", floats(2, 1, 4, 6), 2)
op("channel_shuffle", floats(2, 6, 2), 3)
call("native_channel_shuffle", floats(2, 6, 2), 2)

with program("channels_last") as at:
    functional, x = at.nn.functional, at.value(last(floats(2, 4, 4, 6)))
    functional.conv2d(x, floats(3, 4, 2, 2)).stride()
    functional.max_pool2d(x, 2).stride()
    functional.avg_pool2d(x, 2).stride()
    functional.adaptive_avg_pool2d(x, 1).stride()
    functional.adaptive_avg_pool2d(x, 3).stride()
    functional.adaptive_max_pool2d(x, 3).stride()
    functional.interpolate(x, 3, mode="bilinear").stride()
    functional.pad(x, [1, 0]).stride()
    functional.pad(x, [1, 0, 0, 1], "reflect").stride()
    functional.pixel_shuffle(x, 2).stride()

with program("max_pool2d") as at:
    x = at.value(floats(1, 4, 4)).requires_grad_()
    pooled = at.nn.functional.max_pool2d(x, 2)
    at.repr(pooled)
    at.autograd.grad(pooled.relu_().sum(), [x])
