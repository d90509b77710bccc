"""A PyTorch module whose forward pass is one fused kernel, under torch.compile."""

import heddle
import torch

ops = heddle.compile("""
kernel linear_silu(X: bf16[M, K], W: bf16[N, K], bias: bf16[N]) -> (Y: bf16[M, N]) {
  Y[i, j] = silu(sum[k](X[i, k] * W[j, k]) + bias[j])
}
""")
linear_silu = heddle.torch.register(ops.linear_silu, name="example::linear_silu")


class LinearSilu(torch.nn.Linear):  # type: ignore[misc]
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return linear_silu(x, self.weight, self.bias)


def main() -> None:
    on_gpu = torch.cuda.is_available()
    like = {"device": "cuda" if on_gpu else "cpu", "dtype": torch.bfloat16}
    layer = LinearSilu(128, 64, **like)
    x = torch.randn(32, 128, **like)
    backend = "inductor" if on_gpu else "aot_eager"
    with torch.no_grad():
        y = torch.compile(layer, fullgraph=True, backend=backend)(x)
        linear = x.float() @ layer.weight.float().T + layer.bias
    torch.testing.assert_close(y, torch.nn.functional.silu(linear).bfloat16())
    print(f"{tuple(y.shape)} on {y.device} matches PyTorch")


if __name__ == "__main__":
    main()
