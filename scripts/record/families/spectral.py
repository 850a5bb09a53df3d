"""Fourier transforms and windows."""

import torch
from listing import call, floats, op

C64 = torch.complex64
# An empty batch is an error of MKL's, and how NaN and infinity spread depends on the algorithm.
UNSPECIFIED = ("empty", "special")

for name in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft"):
    op(f"fft.{name}", floats(2, 6)).without(*UNSPECIFIED)
    op(f"fft.{name}", floats(4, 2), n=7, dim=0, norm="ortho").only("grad", "complex_grad", "mistakes")
    op(f"fft.{name}2", floats(2, 3, 4), norm="forward").without(*UNSPECIFIED)
    op(f"fft.{name}n", floats(3, 2, 4), s=[3, 5], dim=[2, 0]).only("grad", "complex_grad", "mistakes")
    call(f"fft.{name}n", floats(2, 3, 2))
    call(f"fft.{name}n", floats(2, 3, 4), s=[2, -1])
    call(f"fft.{name}", floats(0))
    call(f"fft.{name}", floats(4), norm="none")
for length in (1, 2, 29, 64, 90, 101):
    call("fft.fft", floats(length, dtype=C64))
for name in ("fftshift", "ifftshift"):
    op(f"fft.{name}", floats(3, 4))
    call(f"fft.{name}", floats(3, 5), dim=-1)
for name in ("fftfreq", "rfftfreq"):
    for n in (0, 1, 4, 5):
        call(f"fft.{name}", n, 0.5)
    call(f"fft.{name}", 3, dtype=torch.int64)

window = floats(6, low=0.5)
op("stft", floats(2, 12), 6, 3, window=window, return_complex=True).without(*UNSPECIFIED)
op("stft", floats(12), 7, 2, 4, pad_mode="constant", normalized=True, return_complex=False).only("grad", "mistakes")
op("stft", floats(12, dtype=C64), 6, center=False).only("grad")
call("stft", floats(12), 6, onesided=False, return_complex=True)
call("stft", floats(12), 8, 3, 4, center=False, return_complex=True, align_to_window=True)
call("stft", floats(12), 6)
op("istft", floats(2, 4, 5, dtype=C64), 6, 2, window=window).without(*UNSPECIFIED)
op("istft", floats(7, 4, dtype=C64), 7, 2, 4, normalized=True, length=5, return_complex=True).only("grad")
call("istft", floats(6, 3, dtype=C64), 6, center=False, length=20)
call("istft", floats(4, 3, dtype=C64), 6, window=torch.zeros(6))

for name in ("bartlett", "blackman", "hamming", "hann", "kaiser"):
    for length in (-1, 0, 1, 2, 7):
        call(f"{name}_window", length)
    call(f"{name}_window", 6, False, dtype=torch.float64)
    call(f"{name}_window", 6, periodic=False, dtype=torch.int64)
call("hamming_window", 5, True, 0.6, 0.3)
call("hamming_window", 5, alpha=0.6)
call("kaiser_window", 5, True, 3.0)
call("kaiser_window", 5, beta=3.0)

for name, keywords in {
    **dict.fromkeys(("bartlett", "blackman", "cosine", "hamming", "hann", "nuttall"), {}),
    "exponential": {"tau": 2.5},
    "gaussian": {"std": 2},
    "general_cosine": {"a": [0.4, 0.3, 0.1]},
    "general_hamming": {"alpha": 0.7},
    "kaiser": {"beta": 5},
}.items():
    for length in (-1, 0, 1, 2, 7):
        call(f"signal.windows.{name}", length, **keywords)
        call(f"signal.windows.{name}", length, sym=False, dtype=torch.float64, **keywords)
    call(f"signal.windows.{name}", 3, dtype=torch.float16, **keywords)
call("signal.windows.exponential", 5, center=1, sym=False)
