"""A matmul sharded along K: each rank multiplies a slice, and all sum the parts.

Ranks talk through NCCL if each has a GPU of its own, and otherwise through gloo.
"""

import argparse
import tempfile

import heddle
import torch
import torch.distributed as dist

# The parts stay in f32, so that the sum is rounded no more than on one GPU.
SOURCE = """
kernel part(A: bf16[M, K], B: bf16[K, N]) -> (C: f32[M, N]) {
  C[i, j] = sum[k](A[i, k] * B[k, j])
}
"""


def run_rank(rank: int, ranks: int, meeting_place: str) -> None:
    gpus = torch.cuda.device_count()
    device = f"cuda:{rank % gpus}" if gpus else "cpu"
    if gpus:
        torch.cuda.set_device(device)
    backend = "nccl" if ranks <= gpus else "gloo"
    dist.init_process_group(backend, meeting_place, rank=rank, world_size=ranks)

    torch.manual_seed(0)
    a = torch.randn(128, 128 * ranks).to(device, torch.bfloat16)
    b = torch.randn(128 * ranks, 64).to(device, torch.bfloat16)
    ops = heddle.compile(SOURCE)
    c = ops.part(a.chunk(ranks, dim=1)[rank], b.chunk(ranks, dim=0)[rank])
    dist.all_reduce(c)  # The current stream orders this after the kernel.

    torch.testing.assert_close(c, a.float() @ b.float(), rtol=1e-3, atol=1e-3)
    if rank == 0:
        print(f"the sum over {ranks} {backend} rank(s) matches PyTorch")
    dist.destroy_process_group()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, default=torch.cuda.device_count() or 1)
    ranks = parser.parse_args().ranks
    with tempfile.TemporaryDirectory() as directory:
        torch.multiprocessing.spawn(run_rank, (ranks, f"file://{directory}/s"), ranks)


if __name__ == "__main__":
    main()
