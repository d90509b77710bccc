"""The rows of attention.hed, which reduce a product that need not be stored."""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, flex_attention, sdpa_kernel

from .case import Case, bf16, compiled

WINDOW = 1024
CAP = 50

# Changes the scores of queries i and keys j.
Adjust = Callable[[Tensor, Tensor, Tensor], Tensor]


def attention_case(
    q: Tensor, k: Tensor, v: Tensor, peer: Callable[[], Tensor], adjust: Adjust
) -> Case:
    def reference(i: Tensor) -> Tensor:
        group = q.shape[1] // k.shape[1]
        keys, values = (x.repeat_interleave(group, 1).double() for x in (k, v))
        scores = q[:, :, i].double() @ keys.mT / q.shape[3] ** 0.5
        scores = adjust(scores, i[:, None], torch.arange(k.shape[2]))
        return scores.softmax(-1) @ values

    return Case((q, k, v), torch.empty_like(q), peer, reference, axis=2)


def cudnn_case(shape: tuple[int, ...], is_causal: bool, adjust: Adjust) -> Case:
    q, k, v = (bf16(*shape) for _ in range(3))

    def peer() -> Tensor:
        with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
            return functional.scaled_dot_product_attention(q, k, v, is_causal=is_causal)

    return attention_case(q, k, v, peer, adjust)


def attention(*shape: int) -> Case:
    return cudnn_case(shape, False, lambda s, i, j: s)


def causal(*shape: int) -> Case:
    return cudnn_case(shape, True, lambda s, i, j: s.masked_fill(j > i, -torch.inf))


def windowed(batch: int, heads: int, groups: int, length: int, depth: int) -> Case:
    def visible(b: Tensor, h: Tensor, i: Tensor, j: Tensor) -> Tensor:
        return (j <= i) & (i - j < WINDOW)

    def capped(s: Tensor, b: Tensor, h: Tensor, i: Tensor, j: Tensor) -> Tensor:
        return CAP * torch.tanh(s / CAP)

    def adjust(s: Tensor, i: Tensor, j: Tensor) -> Tensor:
        hidden = (j > i) | (j <= i - WINDOW)
        return (CAP * torch.tanh(s / CAP)).masked_fill(hidden, -torch.inf)

    @cache
    def mask() -> object:
        create = flex_attention.create_block_mask
        return create(visible, None, None, length, length, device=q.device)

    def peer() -> Tensor:
        return flex()(q, k, v, score_mod=capped, block_mask=mask(), enable_gqa=True)

    q, k, v = (bf16(batch, h, length, depth) for h in (heads, groups, groups))
    flex = cache(lambda: torch.compile(flex_attention.flex_attention, dynamic=False))
    return attention_case(q, k, v, peer, adjust)


def nearest(m: int, n: int, depth: int) -> Case:
    """Near ties may go either way, so the check compares distances, not indices."""

    def formula(x: Tensor, centres: Tensor) -> Tensor:
        norm = centres.float().square().sum(1)
        return (norm - 2 * (x @ centres.T).float()).argmin(1)

    def distances(i: Tensor) -> Tensor:
        return (x[i, None].double() - centres).square().sum(-1)

    x, centres = bf16(m, depth), bf16(n, depth)
    return Case(
        (x, centres),
        torch.empty(m, dtype=torch.int64),
        compiled(formula, x, centres),
        lambda i: distances(i).amin(1),
        tolerance=1e-5,
        peer_tolerance=2e-3,  # Its products are rounded to bf16.
        compared=lambda i, j: (distances(i) * (torch.arange(n) == j[:, None])).sum(1),
    )


def linear_cross_entropy(m: int, vocabulary: int, k: int) -> Case:
    def loss(logits: Tensor, label: Tensor) -> Tensor:
        return functional.cross_entropy(logits, label, reduction="none")

    x, w = bf16(m, k), bf16(vocabulary, k, scale=k**-0.5)
    label = torch.randint(vocabulary, (m,))
    return Case(
        (x, w, label),
        torch.empty(m),
        compiled(lambda x, w, label: loss((x @ w.T).float(), label), x, w, label),
        lambda i: loss(x[i].double() @ w.double().T, label[i]),
        peer_tolerance=2e-3,  # Its logits are rounded to bf16.
    )
