"""Discrete Fourier transforms."""

from wick._C import aten
from wick._lazy import lazy_attributes

fft = aten.fft_fft
fft2 = aten.fft_fft2
fftfreq = aten.fft_fftfreq
fftn = aten.fft_fftn
fftshift = aten.fft_fftshift
hfft = aten.fft_hfft
hfft2 = aten.fft_hfft2
hfftn = aten.fft_hfftn
ifft = aten.fft_ifft
ifft2 = aten.fft_ifft2
ifftn = aten.fft_ifftn
ifftshift = aten.fft_ifftshift
ihfft = aten.fft_ihfft
ihfft2 = aten.fft_ihfft2
ihfftn = aten.fft_ihfftn
irfft = aten.fft_irfft
irfft2 = aten.fft_irfft2
irfftn = aten.fft_irfftn
rfft = aten.fft_rfft
rfft2 = aten.fft_rfft2
rfftfreq = aten.fft_rfftfreq
rfftn = aten.fft_rfftn

__getattr__ = lazy_attributes(globals())
