/* node2vec's walks (Grover and Leskovec, 2016), in memory that is linear in the edges. */

#include <stdint.h>

/* This many walks take their steps in turn, so that their cache misses overlap. */
enum { INTERLEAVED = 32 };
/* Rejection sampling gets at least this many trials before a step is worked out exactly. */
enum { FEWEST_TRIALS = 32 };

/* One column of a node's alias table. */
typedef struct {
    uint32_t threshold; /* the chance of keeping this edge, out of 2^32 */
    int32_t alias;      /* the other edge, counted from the node's first */
} Column;

typedef struct {
    const int64_t *offsets; /* of each node's first edge */
    const int32_t *targets; /* ascending for each node */
    const double *shares;   /* of each edge in its node's weight, or NULL without weights */
    const Column *columns;  /* NULL without weights */
    double inverse_p, inverse_q;
} Graph;

/* SplitMix64. */
static inline uint64_t next_bits(uint64_t *state) {
    uint64_t z = (*state += 0x9E3779B97F4A7C15u);
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9u;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBu;
    return z ^ (z >> 31);
}

static inline double next_uniform(uint64_t *state) {
    return (double)(int64_t)(next_bits(state) >> 11) / 9007199254740992.0;
}

static inline int64_t degree(const Graph *graph, int32_t node) {
    return graph->offsets[node + 1] - graph->offsets[node];
}

/* Turns one node's weights into shares, and builds their alias table by Vose's method. */
static void build_columns(double *shares, Column *columns, int32_t count, double *heights, int32_t *stacks) {
    double total = 0;
    int32_t shorter = 0, taller = count; /* two stacks, which grow towards each other */
    for (int32_t i = 0; i < count; i++) total += shares[i];
    for (int32_t i = 0; i < count; i++) {
        shares[i] /= total;
        heights[i] = shares[i] * count;
        columns[i].threshold = 0;
        columns[i].alias = i;
        stacks[heights[i] < 1 ? shorter++ : --taller] = i;
    }
    while (shorter > 0 && taller < count) {
        int32_t low = stacks[--shorter], high = stacks[taller];
        columns[low].threshold = (uint32_t)(heights[low] * 4294967296.0);
        columns[low].alias = high;
        heights[high] = (heights[high] - 1) + heights[low];
        if (heights[high] < 1) {
            taller++;
            stacks[shorter++] = high;
        }
    }
}

/* An edge of a node that has some, by weight alone. */
static inline int64_t draw_edge(const Graph *graph, int32_t node, uint64_t *random) {
    uint64_t bits = next_bits(random);
    int64_t first = graph->offsets[node];
    int64_t place = (int64_t)((bits >> 32) * (uint64_t)degree(graph, node) >> 32);
    if (!graph->columns) return first + place;
    Column column = graph->columns[first + place];
    int64_t kept = -(int64_t)((uint32_t)bits < column.threshold); /* a branch here could not be predicted */
    return first + ((place & kept) | (column.alias & ~kept));
}

/* The edge from a node that has some to `target`, or -1. */
static inline int64_t find_edge(const Graph *graph, int32_t node, int32_t target) {
    int64_t edge = graph->offsets[node];
    for (int64_t left = degree(graph, node); left > 1; left -= left / 2)
        edge += graph->targets[edge + left / 2] <= target ? left / 2 : 0;
    return graph->targets[edge] == target ? edge : -1;
}

static inline double share_of(const Graph *graph, int32_t node, int64_t edge) {
    if (edge < 0) return 0;
    return graph->shares ? graph->shares[edge] : 1.0 / (double)degree(graph, node);
}

static inline double bias_of(const Graph *graph, int32_t previous, int32_t next) {
    if (next == previous) return graph->inverse_p;
    return find_edge(graph, previous, next) >= 0 ? 1 : graph->inverse_q;
}

/* A weighted reservoir sample of one node. */
typedef struct {
    double total;
    int32_t node;
} Reservoir;

static inline void offer(Reservoir *reservoir, int32_t node, double weight, uint64_t *random) {
    reservoir->total += weight;
    if (next_uniform(random) * reservoir->total < weight) reservoir->node = node;
}

/* A biased step in a time that does not depend on p or q. */
static int32_t exact_step(const Graph *graph, int32_t previous, int32_t node, uint64_t *random) {
    Reservoir chosen = {0, graph->targets[graph->offsets[node]]};
    int64_t back = find_edge(graph, node, previous), edge;
    double back_share = share_of(graph, node, back);
    if (graph->inverse_q > 1 || back_share > 0.5 || degree(graph, node) <= degree(graph, previous)) {
        for (edge = graph->offsets[node]; edge < graph->offsets[node + 1]; edge++) {
            int32_t next = graph->targets[edge];
            offer(&chosen, next, share_of(graph, node, edge) * bias_of(graph, previous, next), random);
        }
        return chosen.node;
    }
    /* A hub need not be scanned: every onward edge has the bias 1/q, and common neighbours have the rest. */
    do edge = draw_edge(graph, node, random);
    while (edge == back);
    offer(&chosen, graph->targets[edge], (1 - back_share) * graph->inverse_q, random);
    offer(&chosen, previous, back_share * graph->inverse_p, random);
    for (edge = graph->offsets[previous]; edge < graph->offsets[previous + 1]; edge++) {
        int32_t next = graph->targets[edge];
        double share = next == previous ? 0 : share_of(graph, node, find_edge(graph, node, next));
        offer(&chosen, next, share * (1 - graph->inverse_q), random);
    }
    return chosen.node;
}

/* Rejection sampling. What the return edge has above the envelope is set beside it, as in KnightKing
 * (Yang et al., 2019), so that a small p costs no trials. Giving up after some trials adds no bias,
 * since an accepted trial and the exact step have the same distribution. */
static inline int32_t biased_step(const Graph *graph, int32_t previous, int32_t node, uint64_t *random) {
    int64_t here = degree(graph, node), before = degree(graph, previous);
    if (here == 1) return graph->targets[graph->offsets[node]];
    double envelope = graph->inverse_q > 1 ? graph->inverse_q : 1, beside = 0;
    double lowest = graph->inverse_q > 1 ? 1 : graph->inverse_q;
    if (graph->inverse_p > envelope)
        beside = (graph->inverse_p - envelope) * share_of(graph, node, find_edge(graph, node, previous));
    for (int64_t trials = FEWEST_TRIALS + (here < before ? here : before); trials > 0; trials--) {
        double height = next_uniform(random) * (envelope + beside);
        if (beside > 0 && height >= envelope) return previous;
        int32_t next = graph->targets[draw_edge(graph, node, random)];
        if ((next != previous && height < lowest) || height < bias_of(graph, previous, next)) return next;
    }
    return exact_step(graph, previous, node, random);
}

/* Writes a walk from each start into `nodes`, which has room for `count` walks of `length`, and returns
 * how much they fill. A walk stops at a dead end. Its draws follow from its number, `first_number` plus
 * its place, so it is the same however the walks are cut into batches. */
static int32_t make_walks(const Graph *graph, const int32_t *starts, int32_t count, int32_t length,
                          uint64_t first_number, int32_t *nodes, int32_t *ends) {
    int is_biased = graph->inverse_p != 1 || graph->inverse_q != 1;
    int32_t filled = 0;
    for (int32_t first = 0; first < count; first += INTERLEAVED) {
        int32_t group = count - first < INTERLEAVED ? count - first : INTERLEAVED, going = group;
        int32_t lengths[INTERLEAVED], *walks = nodes + first * length;
        uint64_t random[INTERLEAVED];
        for (int32_t i = 0; i < group; i++) {
            uint64_t number = first_number + (uint64_t)(first + i);
            random[i] = next_bits(&number);
            walks[i * length] = starts[first + i];
            lengths[i] = length;
        }
        for (int32_t step = 1; step < length && going; step++)
            for (int32_t i = 0; i < group; i++) {
                int32_t *at = walks + i * length + step;
                if (lengths[i] < length) continue;
                if (!degree(graph, at[-1])) {
                    lengths[i] = step;
                    going--;
                } else if (is_biased && step > 1)
                    *at = biased_step(graph, at[-2], at[-1], &random[i]);
                else
                    *at = graph->targets[draw_edge(graph, at[-1], &random[i])];
            }
        for (int32_t i = 0; i < group; i++) {
            for (int32_t step = 0; step < lengths[i]; step++) nodes[filled++] = walks[i * length + step];
            ends[first + i] = filled;
        }
    }
    return filled;
}
