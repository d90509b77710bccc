"""What a call asks of the device, read from a CUDA graph that captures it.

Workspaces come from a pool of Heddle's own. PyTorch's counters do not see it, and the
device's free memory does not fall while the pool has some to spare.
"""

import ctypes
from collections.abc import Callable
from ctypes import byref, c_int, c_size_t, c_void_p
from typing import NamedTuple

CAPTURE_RELAXED = 2
STREAM_NON_BLOCKING = 1
KERNEL_NODE, ALLOCATION_NODE = 0, 10


class AllocationParameters(ctypes.Structure):
    """CUDA_MEM_ALLOC_NODE_PARAMS."""

    _fields_ = [
        ("pool_properties", ctypes.c_char * 88),
        ("access", c_void_p),
        ("access_count", c_size_t),
        ("bytes", c_size_t),
        ("address", c_void_p),
    ]


class Footprint(NamedTuple):
    launches: int
    workspace: int  # In bytes.


def driver(name: str, *arguments: object) -> None:
    if status := getattr(ctypes.CDLL("libcuda.so.1"), name)(*arguments):
        raise RuntimeError(f"{name} failed with error {status}")


def read(graph: c_void_p) -> Footprint:
    count = c_size_t()
    driver("cuGraphGetNodes", graph, None, byref(count))
    nodes = (c_void_p * count.value)()
    driver("cuGraphGetNodes", graph, nodes, byref(count))
    launches = workspace = 0
    for node in map(c_void_p, nodes):
        kind = c_int()
        driver("cuGraphNodeGetType", node, byref(kind))
        launches += kind.value == KERNEL_NODE
        if kind.value == ALLOCATION_NODE:
            parameters = AllocationParameters()
            driver("cuGraphMemAllocNodeGetParams", node, byref(parameters))
            workspace += parameters.bytes
    return Footprint(launches, workspace)


def footprint(call: Callable[..., object]) -> Footprint:
    """`call` must take `stream=`. It is captured, and does not run."""
    stream, graph = c_void_p(), c_void_p()
    driver("cuStreamCreate", byref(stream), STREAM_NON_BLOCKING)
    try:
        driver("cuStreamBeginCapture_v2", stream, CAPTURE_RELAXED)
        try:
            call(stream=stream.value)
        finally:
            driver("cuStreamEndCapture", stream, byref(graph))
        return read(graph)
    finally:
        if graph:
            driver("cuGraphDestroy", graph)
        driver("cuStreamDestroy_v2", stream)
