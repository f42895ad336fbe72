/* node2vec's walks (Grover and Leskovec, 2016), in memory that is linear in the edges. */

#include <float.h>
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
    const double *sums;     /* the inner nodes of each node's sum tree, or NULL without weights */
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

/* A node's sum tree gives the share of any range of its edges without a subtraction, in which a heavy
 * edge would wipe out the light ones. Subtree i has the halves 2i and 2i + 1, and edge j is `count` + j. */
static inline double subtree_share(const double *shares, const double *sums, int64_t count, int64_t subtree) {
    return subtree < count ? sums[subtree] : shares[subtree - count];
}

static void build_sums(const double *shares, double *sums, int64_t count) {
    for (int64_t i = count - 1; i > 0; i--)
        sums[i] = subtree_share(shares, sums, count, 2 * i) + subtree_share(shares, sums, count, 2 * i + 1);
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

/* A weighted reservoir sample of the edges of one node. It holds a subtree of that node's sum tree. */
typedef struct {
    const Graph *graph;
    int64_t first, count; /* the node's edges */
    int64_t subtree;
    double total;
} Reservoir;

static inline Reservoir empty_reservoir(const Graph *graph, int32_t node) {
    return (Reservoir){graph, graph->offsets[node], degree(graph, node), degree(graph, node), 0};
}

static inline double share_under(const Reservoir *sample, int64_t subtree) {
    const Graph *graph = sample->graph;
    return subtree_share(graph->shares + sample->first, graph->sums + sample->first, sample->count, subtree);
}

static inline void offer(Reservoir *sample, int64_t subtree, double weight, uint64_t *random) {
    sample->total += weight;
    if (next_uniform(random) * sample->total < weight) sample->subtree = subtree;
}

/* Offers the edges from `low` up to but not including `high`, in logarithmic time. */
static void offer_range(Reservoir *sample, int64_t low, int64_t high, double bias, uint64_t *random) {
    if (low >= high) return;
    low += sample->count - sample->first;
    high += sample->count - sample->first;
    if (!sample->graph->shares) {
        int64_t drawn = low + (int64_t)(next_bits(random) % (uint64_t)(high - low));
        offer(sample, drawn, bias * (double)(high - low) / (double)sample->count, random);
        return;
    }
    for (; low < high; low = (low + 1) / 2, high /= 2) {
        if (low % 2) offer(sample, low, bias * share_under(sample, low), random);
        if (high % 2) offer(sample, high - 1, bias * share_under(sample, high - 1), random);
    }
}

static inline void offer_except(Reservoir *sample, int64_t low, int64_t high, int64_t except, double bias,
                                uint64_t *random) {
    if (low <= except && except < high) {
        offer_range(sample, low, except, bias, random);
        low = except + 1;
    }
    offer_range(sample, low, high, bias, random);
}

static int64_t sampled_edge(const Reservoir *sample, uint64_t *random) {
    int64_t at = sample->subtree;
    while (at < sample->count)
        at = 2 * at + (next_uniform(random) * share_under(sample, at) >= share_under(sample, 2 * at));
    return sample->first + at - sample->count;
}

/* A biased step that scans the edges of only one of the two nodes: the one that has fewer. */
static int32_t exact_step(const Graph *graph, int32_t previous, int32_t node, uint64_t *random) {
    Reservoir sample = empty_reservoir(graph, node);
    int64_t from = graph->offsets[node], end = graph->offsets[node + 1];
    if (degree(graph, node) <= degree(graph, previous)) {
        for (int64_t edge = from; edge < end; edge++)
            offer_range(&sample, edge, edge + 1, bias_of(graph, previous, graph->targets[edge]), random);
    } else {
        int64_t back = find_edge(graph, node, previous);
        if (back >= 0) offer_range(&sample, back, back + 1, graph->inverse_p, random);
        /* The edges between those to two common neighbours all have the bias 1/q. */
        for (int64_t edge = graph->offsets[previous]; edge < graph->offsets[previous + 1]; edge++) {
            int64_t common = find_edge(graph, node, graph->targets[edge]);
            if (common < 0 || common == back) continue;
            offer_except(&sample, from, common, back, graph->inverse_q, random);
            offer_range(&sample, common, common + 1, 1, random);
            from = common + 1;
        }
        offer_except(&sample, from, end, back, graph->inverse_q, random);
    }
    return graph->targets[sampled_edge(&sample, random)];
}

/* An edge other than `except`, by weight alone. `odds` gets the weight of `except` over that of the rest. */
static inline int64_t draw_other_edge(const Graph *graph, int32_t node, int64_t except, double *odds,
                                      uint64_t *random) {
    double share = share_of(graph, node, except);
    if (share > 0.5) {
        Reservoir sample = empty_reservoir(graph, node);
        offer_except(&sample, graph->offsets[node], graph->offsets[node + 1], except, 1, random);
        *odds = share / (sample.total + DBL_MIN); /* the rest may have underflowed */
        return sampled_edge(&sample, random);
    }
    int64_t edge;
    do edge = draw_edge(graph, node, random);
    while (edge == except);
    *odds = except < 0 ? 0 : share / (1 - share);
    return edge;
}

/* Rejection sampling. The return edge is set beside the envelope, as in KnightKing (Yang et al., 2019), if
 * it stands above it or once it has been rejected. So a step takes at most 1 + max(q, 1/q) trials on
 * average, whatever p and the weights. Giving up after some trials adds no bias, since an accepted trial
 * and the exact step have the same distribution. */
static inline int32_t biased_step(const Graph *graph, int32_t previous, int32_t node, uint64_t *random) {
    int64_t here = degree(graph, node), before = degree(graph, previous);
    if (here == 1) return graph->targets[graph->offsets[node]];
    double envelope = graph->inverse_q > 1 ? graph->inverse_q : 1, odds;
    double lowest = graph->inverse_q > 1 ? 1 : graph->inverse_q;
    int64_t back = graph->inverse_p > envelope ? find_edge(graph, node, previous) : -1;
    for (int64_t trials = FEWEST_TRIALS + (here < before ? here : before); trials > 0; trials--) {
        int64_t edge = draw_other_edge(graph, node, back, &odds, random);
        double height = next_uniform(random) * (envelope + odds * graph->inverse_p);
        if (back >= 0 && height >= envelope) return previous;
        int32_t next = graph->targets[edge];
        if ((next != previous && height < lowest) || height < bias_of(graph, previous, next)) return next;
        if (next == previous) back = edge;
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
