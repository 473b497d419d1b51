"""Special functions."""

from wick._C import aten
from wick._lazy import lazy_attributes

digamma = aten.special_digamma
entr = aten.special_entr
erf = aten.special_erf
erfc = aten.special_erfc
erfcx = aten.special_erfcx
erfinv = aten.special_erfinv
exp2 = aten.special_exp2
expit = aten.special_expit
expm1 = aten.special_expm1
gammainc = aten.special_gammainc
gammaincc = aten.special_gammaincc
gammaln = aten.special_gammaln
i0 = aten.special_i0
i0e = aten.special_i0e
i1 = aten.special_i1
i1e = aten.special_i1e
log1p = aten.special_log1p
log_ndtr = aten.special_log_ndtr
log_softmax = aten.special_log_softmax
logit = aten.special_logit
logsumexp = aten.special_logsumexp
multigammaln = aten.special_multigammaln
ndtr = aten.special_ndtr
ndtri = aten.special_ndtri
polygamma = aten.special_polygamma
psi = aten.special_psi
round = aten.special_round
sinc = aten.special_sinc
softmax = aten.special_softmax
xlog1py = aten.special_xlog1py
xlogy = aten.special_xlogy
zeta = aten.special_zeta

__getattr__ = lazy_attributes(globals())
