"""From text to word ids and counts. Bytes are split and looked up without the GIL."""

from cpython.dict cimport PyDict_GetItemWithError
from cpython.object cimport PyObject
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

import numpy as np


cdef extern from "native/table.h" nogil:
    enum:
        GROUP
    ctypedef struct Token:
        const uint8_t *start
        uint32_t length, opens_line
    ctypedef struct Splitter:
        const uint8_t *at
        const uint8_t *end
        int line_ended, invalid
    ctypedef struct Entry:
        int64_t value
    ctypedef struct Table:
        Entry *entries
        size_t words
    int split_some(Splitter *, Token *, int)
    int reserve(Table *, size_t)
    void number_tokens(Table *, const Token *, int, const uint8_t *, int, int32_t *)
    const uint8_t *word_bytes(const Table *, size_t, size_t *)
    void free_table(Table *)


cdef enum:
    # gensim counts a longer line as several sentences.
    SENTENCE_WORDS = 10_000
    MAX_BYTES = 1 << 30


cdef Splitter start_splitting(bytes block) except *:
    if len(block) > MAX_BYTES:
        raise ValueError("the block of text is too long")
    cdef const uint8_t *start = block
    return Splitter(start, start + len(block), 0, 0)


cdef finish_splitting(Splitter *splitter, bytes block):
    if splitter.invalid:
        block.decode("utf-8")  # raises, with the place and the reason


cdef class WordTable:
    cdef Table table

    def __cinit__(self, *arguments):
        if not reserve(&self.table, 0):
            raise MemoryError

    def __dealloc__(self):
        free_table(&self.table)

    cdef tuple number_words(self, bytes block, bint count_them):
        cdef Splitter splitter = start_splitting(block)
        cdef Token tokens[GROUP]
        cdef int count = GROUP, i
        cdef int32_t words = 0, lines = 0, line_start = 0
        cdef double sentences = 0
        result = np.empty((2, len(block) // 2 + 2), dtype=np.int32)
        cdef int32_t[:, ::1] view = result
        cdef int32_t *ids = &view[0, 0]
        cdef int32_t *ends = &view[1, 0]
        with nogil:
            while count == GROUP:
                count = split_some(&splitter, tokens, GROUP)
                if count_them and count and not reserve(&self.table, splitter.at - tokens[0].start):
                    raise MemoryError
                number_tokens(&self.table, tokens, count, splitter.end, count_them, ids + words)
                for i in range(count):
                    ends[lines] = words + i
                    lines += tokens[i].opens_line
                    if count_them:
                        self.table.entries[ids[words + i]].value += 1
                words += count
            ends[lines] = words
            lines += 1
            for i in range(lines):
                if i < lines - 1 or splitter.line_ended:
                    sentences += (ends[i] - line_start + SENTENCE_WORDS - 1) // SENTENCE_WORDS
                else:
                    sentences += (ends[i] - line_start) / <double>SENTENCE_WORDS
                line_start = ends[i]
        finish_splitting(&splitter, block)
        return result[0, :words], result[1, :lines], sentences


cdef class WordCounter(WordTable):
    """Counts words, and numbers them in order of first appearance. For one thread at a time."""

    def encode(self, bytes block not None):
        """Count a block, which must not end inside a word, and return what `WordIndex.encode` does."""
        return self.number_words(block, True)

    def words(self, size_t first=0):
        """The words from this number on."""
        cdef size_t number, length = 0
        cdef const uint8_t *word
        result = []
        for number in range(first, self.table.words):
            word = word_bytes(&self.table, number, &length)
            result.append(PyUnicode_DecodeUTF8(<const char *>word, length, NULL))
        return result

    def text(self, size_t first):
        """The same words as bytes, with a space after each."""
        cdef size_t number, length = 0, at = 0
        cdef const uint8_t *word
        for number in range(first, self.table.words):
            word_bytes(&self.table, number, &length)
            at += length + 1
        result = bytearray(b" ") * at
        cdef char *start = result
        for number in range(first, self.table.words):
            word = word_bytes(&self.table, number, &length)
            memcpy(start, word, length)
            start += length + 1
        return bytes(result)

    def counts(self):
        """Each word's count, in order of first appearance."""
        cdef size_t number
        result = np.empty(self.table.words, dtype=np.int64)
        cdef int64_t[::1] view = result
        for number in range(self.table.words):
            view[number] = self.table.entries[number].value
        return result

    def __len__(self):
        return self.table.words


cdef class WordIndex(WordTable):
    """Finds the ids of the words in blocks of text, for any number of threads at once."""

    def __cinit__(self, keys):
        cdef Token token
        cdef int32_t number = 0
        cdef bytes word
        for place, key in enumerate(keys):
            # What no text can hold still takes up its id, as bytes that are not UTF-8.
            word = key.encode("utf-8", "surrogatepass") if isinstance(key, str) else b"\xff%d" % place
            if len(word) > MAX_BYTES or not reserve(&self.table, len(word)):
                raise MemoryError
            token = Token(word, len(word), 0)
            number_tokens(&self.table, &token, 1, token.start + token.length, True, &number)
            if number != place:
                raise ValueError(f"the word {key!r} is in the vocabulary twice")

    def encode(self, bytes block not None):
        """Return the block's word ids (-1 if unknown), its lines' ends, and its size in sentences.

        A line that runs on into the next block counts as a fraction of a sentence.
        """
        return self.number_words(block, False)


cdef inline int32_t number_of(word, dict numbers, bint add_new) except -2:
    """A word that `numbers` lacks is -1, or with `add_new` gets the next number."""
    cdef PyObject *found = PyDict_GetItemWithError(numbers, word)
    if found != NULL:
        return <object>found
    return numbers.setdefault(word, len(numbers)) if add_new else -1


cdef Py_ssize_t write_ids(words, dict numbers, int32_t[::1] ids, Py_ssize_t at, bint add_new) except -1:
    for word in words:
        if not 0 <= at < ids.shape[0]:
            raise ValueError("a sentence has more words than its len() says")
        ids[at] = number_of(word, numbers, add_new)
        at += 1
    return at


def look_up(words, dict numbers not None, int32_t[::1] ids not None, Py_ssize_t at, bint add_new):
    """Write the words' ids into `ids` from `at`, and return where they end."""
    return write_ids(words, numbers, ids, at, add_new)


def in_batches(sentences, dict numbers not None, Py_ssize_t size, bint add_new):
    """Yield the word ids and the ends of as many whole sentences at a time as have room in `size` words."""
    cdef int32_t[::1] ids = np.empty(size, np.int32), ends = np.empty(size, np.int32)
    cdef Py_ssize_t words = 0, count = 0, length
    for sentence in sentences:
        length = len(sentence)
        if words + length > ids.shape[0] or count == size:
            if count:
                yield ids.base[:words], ends.base[:count].copy()
            ids, words, count = np.empty(max(size, length), np.int32), 0, 0
        try:
            words = write_ids(sentence, numbers, ids, words, add_new)
        except TypeError as error:
            raise TypeError(f"each sentence must be a flat list of words, not {sentence!r:.60}") from error
        ends[count] = words
        count += 1
    if count:
        yield ids.base[:words], ends.base[:count].copy()


def take_sentences(
    const int32_t[::1] ids not None,
    const int32_t[::1] ends not None,
    const int64_t[::1] chosen not None,
    const int32_t[::1] new_ids not None,
):
    """The ids and the ends of the `chosen` sentences, in that order. Each id n becomes new_ids[n]."""
    cdef int32_t[::1] taken, taken_ends = np.empty(chosen.shape[0], np.int32)
    cdef Py_ssize_t i, at, start, end, count = 0
    cdef uint32_t id
    for i in range(chosen.shape[0]):
        if not 0 <= chosen[i] < ends.shape[0]:
            raise ValueError("a sentence's number is out of range")
        start, end = ends[chosen[i] - 1] if chosen[i] else 0, ends[chosen[i]]
        count += end - start
        if not 0 <= start <= end <= ids.shape[0] or count > MAX_BYTES:
            raise ValueError("a sentence's end is out of range")
        taken_ends[i] = count
    taken, count = np.empty(count, np.int32), 0
    with nogil:
        for i in range(chosen.shape[0]):
            for at in range(ends[chosen[i] - 1] if chosen[i] else 0, ends[chosen[i]]):
                id = ids[at]
                taken[count] = new_ids[id] if id < new_ids.shape[0] else -1
                count += 1
    return taken.base, taken_ends.base
