/* A thread's working memory for one tile. */

/* The words of a tile: its band, which is its tokens with a halo on each side, or its noise words. */
typedef struct {
    const int32_t *words;
    int count;
    float *length, *root; /* L = |O|^2, and |O| */
    float *log_z, *pair_log_z, *text_odds, *bias;
    /* By role. The others hold the rows at length FULL_SCALE. */
    float *inverse[2]; /* 1 / the row's length in the model */
    duo *by_word[2];   /* a row for each word, in duos of neighbouring coordinates */
    duo *by_twos[2];   /* a row for each two words, in duos of one coordinate of both */
} Words;

enum {
    BLOCK_ROWS = 4,    /* of a register block */
    OFFSET_BLOCK = 5,  /* offsets in a window that are scored at once */
    MARGIN = MAX_HALO + OFFSET_BLOCK, /* reads at an offset may go this far past a row, and their results are unused */
};

typedef struct {
    const Model *model;
    const Tile *tile;
    int halo;
    int band_stride; /* the band's count, padded */
    int duo_count;   /* in a row of `by_word` */
    int word_stride, twos_stride;
    Words band, noise;
    duo *by_dim[2]; /* by role: the transpose of the band's `by_word` */
    float *partial; /* for each word, a vector whose elements are yet to be added up */
    /* Cosines. Those of a role are of the token's row in that role with the other word's row in the other. */
    float *window_cosines;   /* a row for each offset e, of the context at t with the centre at t + e */
    float *noise_cosines[2]; /* a row for each noise word */
    /* For pairs, of context rows: the band's with those |gap| on, and the tokens' with the first noise words'. */
    float *partner_cosines, *noise_partner_cosines;
    /* For each even noise word n: the length of its sum with n + 1, and the cosine of word 0 with centre n + 1. */
    float *noise_pair_lengths, *noise_between;
    /* By role: the factors of other rows in the gradients. The window has a row for each offset, and the
     * noise a row for each two words and one for the control variate. */
    duo *window_factors[2], *noise_factors[2];
    /* By token: what undoes the scale of those factors, and the factors of rows that are added as floats. */
    float *unscale[2], *own_factor[2], *partner_factor, *noise_partner_factor;
    float *contexts;
    float *factors[2]; /* those of one vector of tokens, while they are summed */
    size_t bytes;
} Scratch;

#define TAKE(field, count) (field = (void *)at, at += ((size_t)(count) * sizeof *field + 63) / 64 * 64)

INLINE uintptr_t lay_out_words(Words *words, int count, const Scratch *s, uintptr_t at) {
    TAKE(words->length, count), TAKE(words->root, count), TAKE(words->log_z, count);
    TAKE(words->pair_log_z, count), TAKE(words->text_odds, count), TAKE(words->bias, count);
    for (int role = 0; role < roles_of(s->model); role++) {
        TAKE(words->inverse[role], count);
        TAKE(words->by_word[role], (size_t)count * s->word_stride);
        TAKE(words->by_twos[role], (size_t)(count / 2 + 1) * s->twos_stride);
    }
    return at;
}

static void lay_out(Scratch *s, const Model *model, void *memory) {
    const int reach = MIN(model->window, MAX_REACH), offsets = 2 * reach + 2 * OFFSET_BLOCK;
    const int band = padded(TOKENS + 4 * reach + 2, WIDTH), noise = padded(model->noise_rows, WIDTH);
    uintptr_t at = (uintptr_t)memory;
    s->model = model;
    s->duo_count = (model->dims + 1) / 2;
    s->word_stride = padded(s->duo_count, WIDTH);
    s->twos_stride = padded(model->dims, WIDTH);
    at = lay_out_words(&s->noise, noise, s, lay_out_words(&s->band, band, s, at));
    for (int role = 0; role < roles_of(model); role++) {
        TAKE(s->by_dim[role], (size_t)s->word_stride * band + 2 * padded(MARGIN, WIDEST));
        s->by_dim[role] = (duo *)((uintptr_t)s->by_dim[role] + padded(MARGIN, WIDEST) * sizeof(duo));
        TAKE(s->noise_cosines[role], noise * TOKENS);
        TAKE(s->window_factors[role], offsets * TOKENS), TAKE(s->noise_factors[role], (noise / 2 + 1) * TOKENS);
        TAKE(s->unscale[role], TOKENS), TAKE(s->own_factor[role], TOKENS);
        TAKE(s->factors[role], (offsets + noise) * WIDTH);
    }
    TAKE(s->partial, MAX(band, noise) * WIDTH), TAKE(s->window_cosines, offsets * band);
    TAKE(s->partner_cosines, band), TAKE(s->noise_partner_cosines, BLOCK_ROWS * TOKENS);
    TAKE(s->noise_pair_lengths, noise), TAKE(s->noise_between, noise);
    TAKE(s->partner_factor, TOKENS), TAKE(s->noise_partner_factor, TOKENS), TAKE(s->contexts, TOKENS);
    s->bytes = at - (uintptr_t)memory;
}

#undef TAKE
