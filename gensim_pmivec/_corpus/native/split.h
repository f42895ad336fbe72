/* Splitting UTF-8 bytes into words exactly where Python's str.split() does. */
#ifndef PMIVEC_SPLIT_H
#define PMIVEC_SPLIT_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(_MSC_VER)
#include <intrin.h>
static inline int trailing_zeros(uint64_t bits) {
    unsigned long place;
    _BitScanForward64(&place, bits);
    return (int)place;
}
#else
#define trailing_zeros __builtin_ctzll
#endif

typedef struct {
    const uint8_t *start;
    uint32_t length;
    uint32_t opens_line; /* a line ended between the word before and this one */
} Token;

typedef struct {
    const uint8_t *at, *end;
    int line_ended;
    int invalid; /* `at` stopped on bytes that are not UTF-8 */
} Splitter;

/* Eight bytes, the first of them lowest. */
static inline uint64_t load_eight(const uint8_t *at) {
    uint64_t bytes;
    memcpy(&bytes, at, 8);
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    bytes = __builtin_bswap64(bytes);
#endif
    return bytes;
}

/* The length of the character at `at`, or 0 if it is not UTF-8. */
static inline int decode(const uint8_t *at, const uint8_t *end, uint32_t *character) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const int length = *at < 0x80 ? 1 : *at < 0xC0 ? 0 : *at < 0xE0 ? 2 : *at < 0xF0 ? 3 : *at < 0xF8 ? 4 : 0;
    if (!length || end - at < length) return 0;
    uint32_t c = length == 1 ? *at : *at & (0x7Fu >> length);
    for (int i = 1; i < length; i++) {
        if (at[i] >> 6 != 2) return 0;
        c = c << 6 | (at[i] & 0x3F);
    }
    *character = c;
    return c < least[length] || c > 0x10FFFF || (c >= 0xD800 && c < 0xE000) ? 0 : length;
}

static inline int is_space(uint32_t c) {
    if (c < 0x80) return (c >= 9 && c <= 13) || (c >= 0x1C && c <= 0x20);
    return c == 0x85 || c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) || c == 0x2028 ||
           c == 0x2029 || c == 0x202F || c == 0x205F || c == 0x3000;
}

/* Skip printable ASCII, eight bytes at a time. It may stop early near the end. */
static inline const uint8_t *skip_printable(const uint8_t *at, const uint8_t *end) {
    for (; end - at >= 8; at += 8) {
        const uint64_t bytes = load_eight(at);
        const uint64_t others = ((bytes - 0x2121212121212121u) | bytes) & 0x8080808080808080u;
        if (others) return at + trailing_zeros(others) / 8;
    }
    return at;
}

/* The next words, up to `most` of them. Fewer means that the text is used up, or invalid. */
static inline int split_some(Splitter *splitter, Token *tokens, int most) {
    const uint8_t *at = splitter->at, *start = at, *end = splitter->end;
    int count = 0, line_ended = splitter->line_ended;
    while (count < most && start < end) {
        uint32_t c = ' ';
        int width = 1;
        at = skip_printable(at, end);
        if (at == end) {
            width = 0;
        } else if (*at != ' ') {
            width = decode(at, end, &c);
            if (!width) {
                splitter->invalid = 1;
                break;
            }
            if (!is_space(c)) {
                at += width;
                continue;
            }
        }
        if (at > start) {
            tokens[count++] = (Token){start, (uint32_t)(at - start), (uint32_t)line_ended};
            line_ended = 0;
        }
        line_ended |= c == '\n' || c == '\r';
        start = at += width;
    }
    splitter->at = at;
    splitter->line_ended = line_ended;
    return count;
}

#endif
