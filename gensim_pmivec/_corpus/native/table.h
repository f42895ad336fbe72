/* A hash table from words, as bytes, to their numbers in order of arrival. It needs no GIL. */
#ifndef PMIVEC_TABLE_H
#define PMIVEC_TABLE_H

#include <stdlib.h>

#include "split.h"

/* A short word is its own key, so finding it touches one cache line. A longer one has a hash
 * for a key, and is compared in full. */
enum { SHORT_WORD = 11, GROUP = 64 };

typedef struct {
    uint64_t head;
    uint32_t tail; /* its top byte is 1 + the length, or 255 for a long word; 0 in an empty slot */
    int32_t number;
} Slot;

typedef struct {
    size_t end; /* of its bytes in `text`; they start where the word before ends */
    int64_t value;
} Entry;

typedef struct {
    Slot *slots;
    Entry *entries;
    uint8_t *text;
    size_t words, text_size, text_capacity;
    int bits; /* there are 2^bits slots, and room for half as many entries */
} Table;

static inline uint64_t scramble(uint64_t x) { return (x ^ x >> 32) * 0x9E3779B97F4A7C15u; }

/* `end` is as far as the bytes after the word may be read. */
static inline Slot key_of(const uint8_t *word, uint32_t length, const uint8_t *end) {
    Slot key = {length, 255u << 24, -1};
    if (length > SHORT_WORD) {
        for (uint32_t at = 0; at + 8 < length; at += 8) key.head = scramble(key.head ^ load_eight(word + at));
        key.head = scramble(key.head ^ load_eight(word + length - 8));
        return key;
    }
    static const uint64_t first_bytes[] = {
        0, 0xFF, 0xFFFF, 0xFFFFFF, 0xFFFFFFFF, 0xFFFFFFFFFF, 0xFFFFFFFFFFFF, 0xFFFFFFFFFFFFFF,
        UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    static const uint32_t later_bytes[] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFFFF, 0xFFFFFF};
    uint8_t padded[16];
    if (end - word < 16) {
        memset(padded, 0, sizeof padded);
        word = (const uint8_t *)memcpy(padded, word, length);
    }
    key.head = load_eight(word) & first_bytes[length];
    key.tail = ((uint32_t)load_eight(word + 8) & later_bytes[length]) | (length + 1) << 24;
    return key;
}

static inline size_t home_of(Slot key, int bits) {
    return (size_t)(scramble(scramble(key.head) ^ key.tail) >> (64 - bits));
}

static inline const uint8_t *word_bytes(const Table *table, size_t number, size_t *length) {
    const size_t start = number ? table->entries[number - 1].end : 0;
    *length = table->entries[number].end - start;
    return table->text + start;
}

/* The word's slot, or the empty one where it belongs. */
static inline Slot *find_slot(const Table *table, Slot key, size_t home, const Token *token) {
    for (size_t at = home;; at = (at + 1) & (((size_t)1 << table->bits) - 1)) {
        Slot *slot = table->slots + at;
        if (slot->head == key.head && slot->tail == key.tail) {
            if (token->length <= SHORT_WORD) return slot;
            size_t length;
            const uint8_t *word = word_bytes(table, (size_t)slot->number, &length);
            if (length == token->length && !memcmp(word, token->start, length)) return slot;
        } else if (!slot->tail) {
            return slot;
        }
    }
}

/* Make room for GROUP more words of `bytes` bytes in all; 0 if memory ran out. */
static int reserve(Table *table, size_t bytes) {
    if (table->text_size + bytes >= table->text_capacity) {
        const size_t capacity = 2 * (table->text_size + bytes) + 1;
        uint8_t *text = (uint8_t *)realloc(table->text, capacity);
        if (!text) return 0;
        table->text = text;
        table->text_capacity = capacity;
    }
    if (table->slots && 2 * (table->words + GROUP) <= (size_t)1 << table->bits) return 1;

    const int bits = table->slots ? table->bits + 1 : 10;
    if (bits > 31) return 0;
    const size_t size = (size_t)1 << bits;
    Entry *entries = (Entry *)realloc(table->entries, size / 2 * sizeof(Entry));
    if (!entries) return 0;
    table->entries = entries;
    Slot *slots = (Slot *)calloc(size, sizeof(Slot));
    if (!slots) return 0;
    /* In order of arrival, so that common words stay nearest to home. */
    for (size_t number = 0; number < table->words; number++) {
        size_t length;
        const uint8_t *word = word_bytes(table, number, &length);
        Slot key = key_of(word, (uint32_t)length, table->text + table->text_size);
        size_t at = home_of(key, bits);
        while (slots[at].tail) at = (at + 1) & (size - 1);
        key.number = (int32_t)number;
        slots[at] = key;
    }
    free(table->slots);
    table->slots = slots;
    table->bits = bits;
    return 1;
}

/* Number up to GROUP tokens, whose slots are fetched together. A new word is added if `add`,
 * after `reserve`, and is -1 otherwise. */
static inline void number_tokens(Table *table, const Token *tokens, int count, const uint8_t *end, int add,
                                 int32_t *numbers) {
    Slot keys[GROUP];
    size_t homes[GROUP];
    for (int i = 0; i < count; i++) {
        keys[i] = key_of(tokens[i].start, tokens[i].length, end);
        homes[i] = home_of(keys[i], table->bits);
#if defined(__GNUC__)
        __builtin_prefetch(table->slots + homes[i]);
#endif
    }
    for (int i = 0; i < count; i++) {
        Slot *slot = find_slot(table, keys[i], homes[i], tokens + i);
        if (add && !slot->tail) {
            memcpy(table->text + table->text_size, tokens[i].start, tokens[i].length);
            table->text_size += tokens[i].length;
            table->entries[table->words] = (Entry){table->text_size, 0};
            *slot = keys[i];
            slot->number = (int32_t)table->words++;
        }
        numbers[i] = slot->tail ? slot->number : -1;
    }
}

static void free_table(Table *table) {
    free(table->slots);
    free(table->entries);
    free(table->text);
}

#endif
