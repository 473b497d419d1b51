"""Factorizations, solvers and norms, of one matrix or of a batch."""

from wick import _C
from wick._C import aten
from wick._lazy import lazy_attributes

LinAlgError = _C.LinAlgError

cholesky = aten.linalg_cholesky
cholesky_ex = aten.linalg_cholesky_ex
cond = aten.linalg_cond
cross = aten.linalg_cross
det = aten.linalg_det
diagonal = aten.linalg_diagonal
eig = aten.linalg_eig
eigh = aten.linalg_eigh
eigvals = aten.linalg_eigvals
eigvalsh = aten.linalg_eigvalsh
householder_product = aten.linalg_householder_product
inv = aten.linalg_inv
inv_ex = aten.linalg_inv_ex
lstsq = aten.linalg_lstsq
lu = aten.linalg_lu
lu_factor = aten.linalg_lu_factor
lu_factor_ex = aten.linalg_lu_factor_ex
lu_solve = aten.linalg_lu_solve
matmul = aten.linalg_matmul
matrix_exp = aten.linalg_matrix_exp
matrix_norm = aten.linalg_matrix_norm
matrix_power = aten.linalg_matrix_power
matrix_rank = aten.linalg_matrix_rank
multi_dot = aten.linalg_multi_dot
norm = aten.linalg_norm
pinv = aten.linalg_pinv
qr = aten.linalg_qr
slogdet = aten.linalg_slogdet
solve = aten.linalg_solve
solve_ex = aten.linalg_solve_ex
solve_triangular = aten.linalg_solve_triangular
svd = aten.linalg_svd
svdvals = aten.linalg_svdvals
tensorinv = aten.linalg_tensorinv
tensorsolve = aten.linalg_tensorsolve
vander = aten.linalg_vander
vecdot = aten.linalg_vecdot
vector_norm = aten.linalg_vector_norm

__getattr__ = lazy_attributes(globals())
