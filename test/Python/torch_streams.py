# REQUIRES: cuda, torch
# RUN: timeout 200 %python %s
import torch
from kernels import ops

x = torch.zeros(64, 64, device="cuda")
ops.scale(x, 2)
stream = torch.cuda.Stream()

# A launch on any other stream would overtake the sleep, and read old values.
for value, explicit in ((1, None), (2, stream), (3, stream.cuda_stream)):
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(500_000_000)
        x.fill_(value)
    with torch.cuda.stream(stream if explicit is None else None):
        y = ops.scale(x, 2, stream=explicit)
    assert value == 1 or not stream.query(), "the call waited"
    torch.cuda.synchronize()
    assert (y == 2 * value).all(), (value, y)

graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    y = ops.scale(x, 2)
for value in (5, 6):
    x.fill_(value)
    graph.replay()
    assert (y == 2 * value).all(), (value, y)
