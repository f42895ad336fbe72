"""Random walks, made without the GIL. All that the C code relies on is checked here."""

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t, uint64_t

import numpy as np


cdef extern from "native/walk.h" nogil:
    ctypedef struct Column:
        pass
    ctypedef struct Graph:
        const int64_t *offsets
        const int32_t *targets
        const double *shares
        const double *sums
        const Column *columns
        double inverse_p, inverse_q
    void build_columns(double *, Column *, int32_t, double *, int32_t *)
    void build_sums(const double *, double *, int64_t)
    int32_t make_walks(const Graph *, const int32_t *, int32_t, int32_t, uint64_t, int32_t *, int32_t *)


cdef class Walker:
    """Walks on its own copy of a graph in CSR form, for any number of threads at once."""

    cdef Graph graph
    cdef int64_t[::1] offsets
    cdef int32_t[::1] targets
    cdef double[::1] shares, sums
    cdef uint32_t[:, ::1] columns

    def __cinit__(self, offsets, targets, weights, double p, double q):
        offsets, targets = np.array(offsets, np.int64), np.array(targets, np.int32)
        self.offsets, self.targets, degrees = offsets, targets, np.diff(offsets)
        if not (0 < len(degrees) < INT32_MAX and offsets[0] == 0 and 0 < offsets[len(degrees)] == len(targets)):
            raise ValueError("the offsets do not span the edges")
        if offsets.min() < 0 or degrees.min() < 0 or degrees.max() > len(degrees):
            raise ValueError("a node has an impossible degree")
        if targets.min() < 0 or targets.max() >= len(degrees):
            raise ValueError("an edge leads to no node")
        if not (1e-100 < p < 1e100 and 1e-100 < q < 1e100):
            raise ValueError("p and q must be positive and finite")
        self.graph = Graph(&self.offsets[0], &self.targets[0], NULL, NULL, NULL, 1 / p, 1 / q)
        if weights is not None:
            self.weigh(np.array(weights, np.float64), degrees.max())

    cdef weigh(self, weights, Py_ssize_t largest_degree):
        if len(weights) != len(self.targets) or not 0 < weights.min() <= weights.max() < 1e290:
            raise ValueError("each edge needs a positive and finite weight")
        self.shares, self.sums = weights, np.empty(len(weights))
        self.columns = np.empty((len(weights), 2), np.uint32)
        cdef double[::1] heights = np.empty(largest_degree)
        cdef int32_t[::1] stacks = np.empty(largest_degree, np.int32)
        cdef double *shares = &self.shares[0]
        cdef double *sums = &self.sums[0]
        cdef Column *columns = <Column *>&self.columns[0, 0]
        cdef Py_ssize_t node
        cdef int64_t first, count
        with nogil:
            for node in range(self.offsets.shape[0] - 1):
                first = self.offsets[node]
                count = self.offsets[node + 1] - first
                build_columns(shares + first, columns + first, <int32_t>count, &heights[0], &stacks[0])
                build_sums(shares + first, sums + first, count)
        self.graph.shares, self.graph.sums, self.graph.columns = shares, sums, columns

    def walk(self, starts, int32_t length, uint64_t first_number):
        """The nodes of a walk from each start, and where each walk ends. Its number fixes its draws."""
        starts = np.array(starts, np.int32)
        if not 0 < len(starts) * <int64_t>length < 1 << 30:
            raise ValueError("a batch of walks is empty or too long")
        if starts.min() < 0 or starts.max() >= len(self.offsets) - 1:
            raise ValueError("a walk starts at no node")
        nodes, ends = np.empty(len(starts) * length, np.int32), np.empty(len(starts), np.int32)
        cdef int32_t[::1] start_view = starts, node_view = nodes, end_view = ends
        cdef int32_t filled
        with nogil:
            filled = make_walks(
                &self.graph, &start_view[0], <int32_t>start_view.shape[0], length, first_number,
                &node_view[0], &end_view[0],
            )
        return nodes[:filled], ends
