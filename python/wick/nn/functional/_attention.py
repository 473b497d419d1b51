"""Attention."""

from __future__ import annotations

from typing import Any

from wick import _C, Tensor
from wick._C import aten
from wick.nn.functional._overrides import overridable

__all__ = ["multi_head_attention_forward", "scaled_dot_product_attention"]

scaled_dot_product_attention = aten.scaled_dot_product_attention


@overridable
def _attend_in_heads(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    *,
    embed_dim_to_check: int,
    need_weights: bool,
    attn_mask: Tensor | None,
    key_padding_mask: Tensor | None,
    is_causal: bool,
    **options: Any,
) -> tuple[Tensor, Tensor | None]:
    if query.dim() not in (2, 3) or query.size(-1) != embed_dim_to_check:
        raise AssertionError(
            f"multi_head_attention: the query has sizes {list(query.shape)}; "
            f"pass 2 or 3 dimensions, the last of size {embed_dim_to_check}"
        )
    if is_causal and attn_mask is None:
        raise RuntimeError(
            "multi_head_attention: is_causal only describes attn_mask, which is None; "
            "pass Transformer.generate_square_subsequent_mask(length)"
        )
    skips_mask = is_causal and key_padding_mask is None and not need_weights
    return _C.attend_in_heads(
        query,
        key,
        value,
        embed_dim_to_check=embed_dim_to_check,
        need_weights=need_weights,
        attn_mask=None if skips_mask else attn_mask,
        key_padding_mask=key_padding_mask,
        is_causal=skips_mask,
        **options,
    )


def multi_head_attention_forward(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    embed_dim_to_check: int,
    num_heads: int,
    in_proj_weight: Tensor | None,
    in_proj_bias: Tensor | None,
    bias_k: Tensor | None,
    bias_v: Tensor | None,
    add_zero_attn: bool,
    dropout_p: float,
    out_proj_weight: Tensor,
    out_proj_bias: Tensor | None,
    training: bool = True,
    key_padding_mask: Tensor | None = None,
    need_weights: bool = True,
    attn_mask: Tensor | None = None,
    use_separate_proj_weight: bool = False,
    q_proj_weight: Tensor | None = None,
    k_proj_weight: Tensor | None = None,
    v_proj_weight: Tensor | None = None,
    static_k: Tensor | None = None,
    static_v: Tensor | None = None,
    average_attn_weights: bool = True,
    is_causal: bool = False,
) -> tuple[Tensor, Tensor | None]:
    """For a query [L, N, E] and a key and value [S, N, ...], the result [L, N, E] and the weights [N, L, S].

    In a bool mask, true forbids attending; a floating mask is added to the scores. `is_causal` promises that
    `attn_mask` is the causal mask.
    """
    # Every argument goes on under its own name.
    return _attend_in_heads(**locals(), batch_first=False)
