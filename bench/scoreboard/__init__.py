"""Times the example kernels beside the fastest libraries. See docs/performance.md."""
