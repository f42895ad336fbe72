"""The tuned constants, each with its reason. What users choose is in `settings`.

They were tuned together on text of 1 to 65 million words, on graphs and on shop sessions.
"""

# The default objective

# With few negatives the NCE loss saturates at high PMI, so `negative` is multiplied by this.
NEGATIVE_FACTOR = 20
# At the paper's weight the pair loss costs analogies, so `pair_weight` is multiplied by this.
PAIR_WEIGHT_FACTOR = 0.05
# A pair's energy is multiplied by this, since two contexts say less than twice as much as one.
PAIR_ENERGY_FACTOR = 0.75
# The weight of noise in the pair loss, under either objective. The kernel has the same number.
NOISE_PAIRS = 25
# A light pair loss is computed on only some tiles, each at this weight. A higher one would add variance.
TILE_PAIR_WEIGHT = 0.2
# The share of axes on which a word's two vectors have opposite signs: about what an untied model learns.
REFLECTED_SHARE = 0.16
# |O| at the start.
INITIAL_LENGTH = 0.5

# AdaGrad, with one sum a row: step = alpha * rate * g / sqrt(initial sum + the sum of |g|^2 so far)

CONTEXT_RATE = 850
NORMALISER_RATE = 68
LONGEST_STEP = 1.5  # so that a rate which is too high cannot make a row overflow
PAPER_CONTEXT_RATE = 300
PAPER_WORD_RATE = 170
PAPER_NORMALISER_RATE = 60
PAPER_LONGEST_STEP = 0.5
# A large initial sum keeps a rare word's few gradients from all being scaled up to one length.
INITIAL_SQUARES = 1e4
# The sum of a vector that was trained elsewhere or long ago: it is refined, and not washed out.
PRETRAINED_SQUARES = 1e6
# The sum of a vector that is only a start value.
GUESSED_SQUARES = 1.0
# Steps that are computed from the same row add up. For n such contexts, the initial sum gains (this * n)^2.
STALE_GRADIENT = 30
# Weight decay keeps vectors from fitting noise, of which there is less in a large corpus or of common words:
# decay = DECAY * small_corpus_factor * min(AMPLE_USES / the mean count, 1) + LEAST_DECAY
DECAY = 0.023
LEAST_DECAY = 0.001
AMPLE_USES = 800
# small_corpus_factor = min(AMPLE_TEXT / the corpus's words, 1)^2
AMPLE_TEXT = 6e6
# A small update is like the end of a long run: lr_scale = max(its share of all text^UPDATE_POWER, the least)
UPDATE_POWER = 0.25
LEAST_LR_SCALE = 0.25

# sample="auto" is gensim's default, but lower in a large corpus, and higher where every word is common:
# GENSIMS_SAMPLE * max(small_corpus_factor, (SMALL_VOCABULARY / V)^2)
GENSIMS_SAMPLE = 1e-3
LOWEST_SAMPLE = 1e-4
SMALL_VOCABULARY = 12_000

# Threads

# Stale gradients overshoot while steps are long, so a run trains one more tile at once for so many words.
WORDS_FOR_A_TILE = 30_000
# In a small vocabulary, many tiles would all move the same few words: at most 2 + V / this run at once.
VOCABULARY_FOR_A_TILE = 100
# With `deterministic`, this many tiles are trained at once by any number of workers.
ROUND_TILES = 16
# The running mean of the noise rows, which the control variate needs, is over at most this many tiles.
MEAN_TILES = 64

# Post-processing

# About the median length of skip-gram's vectors, which users' classifiers are tuned for.
MEDIAN_LENGTH = 2.6
# Until they are post-processed, the vectors are X over this, which is about as long.
TRAINING_SCALE = 2.0
# Long vectors are made longer still, so that they outweigh function words in a mean.
LENGTH_POWER = 1.5
# A principal axis with the share s of the variance is scaled by s / (s + NOISE) / sqrt(1 + s / STRONG).
# That damps the strongest axes, and those that are mostly noise.
STRONG_SHARE = 0.024
NOISE_SHARE = 0.0005
# These bounds on s keep the map well conditioned.
LEAST_AXIS_SHARE = 0.000125
MOST_AXIS_SHARE = 0.06
# The rarest word's last coordinate, as a share of its length. It helps link prediction.
RARITY_LENGTH = 0.35
LEAST_SIZE_FOR_RARITY = 32  # fewer dimensions cannot spare one
# The map is fitted afresh only if training has moved the words of this share of the text, and an update is
# this share of all the text. Otherwise the other words would be left in another space.
LEAST_MOVED_SHARE = 0.9
LEAST_NEW_SHARE = 0.5

# Starting from given vectors

# Trusted vectors are taken to know what so many words of text teach.
ASSUMED_WORDS = 1_000_000_000
# The sum of the counts that are assumed where none are known. It is low, so that any text outweighs it.
ASSUMED_COUNTS = 10_000
# The uses that a given vector is taken to have been learnt from.
ASSUMED_USES = 100
# The median length of centred rows X in a trained model, to which given vectors are scaled.
TRAINED_LENGTH = 4.5
# Our energies as a share of skip-gram's scores. The pair loss punishes longer vectors.
SKIP_GRAM_ENERGY_SHARE = 0.5
# A skip-gram model's AdaGrad sums are this * min(its effective size / the text's, 1)^3. At the most they make
# steps a fifth as long as other given vectors', which keeps a converged model's neighbours.
SKIP_GRAM_SQUARES = 2.5e7
# The spectral flatness of well-trained vectors. Undertrained ones lie along a few axes.
FULL_FLATNESS = 0.7
# Vectors without their model are trusted if their effective corpus size is this many times the text's size,
LEAST_SIZE_RATIO = 4
# and if adjacent words are closer than random ones by this Cohen's d.
LEAST_EFFECT_SIZE = 0.15
# Bounds on log Z and log Z' of untrusted vectors. Higher ones fall slowly, and hold training back.
MOST_GUESSED_NORMALISERS = 2, 6
# A new word starts at this share of the usual length, so that training soon corrects what few uses got wrong.
NEW_WORD_LENGTH = 0.5

# Queries

# A collocate must be common enough that, at its PMI, the two words would meet this often,
LEAST_MEETINGS = 5
# or, since a rare word meets few that often, that it would be this share of the word's neighbours.
LEAST_COLLOCATE_SHARE = 0.0005
# The words on each side that a vector is inferred from.
INFERENCE_WINDOW = 10
# Arora et al.'s weight of a word is a / (a + p(word)), and this is their a.
SIF_SMOOTHING = 1e-3
# The variances of a word's own part, and of the noise in a word that occurs once. An n-gram's is about 1.
OWN_VARIANCE = 0.05
NOISE_VARIANCE = 5.0
# From the share of variance that spelling predicts to its automatic weight. Spelling predicts up to .09 of
# English or German, .14 of Slovene, and nothing of random codes.
SPELLING_WEIGHTS = {0: 0, 0.03: 0.6, 0.14: 0.8}
# Five n-gram rows a word score as well as thirty.
BUCKETS_A_WORD = 5
# Of a history's last RECENT_ITEMS, the nth latest weighs n^AGE_POWER.
RECENT_ITEMS = 10
AGE_POWER = -1.1
# The ridge penalty that keeps several items of one kind from drowning out one of another.
HISTORY_RIDGE = 4.0
# score = cosine + max(POPULARITY * d, LEAST_POPULARITY) * log(count), where d is the median cosine distance
# to an item's tenth neighbour
POPULARITY = 0.16
LEAST_POPULARITY = 0.005

# Comparing corpora. These were chosen on German novels, English Wikipedia and speeches at the United Nations.

# The words on each side that describe a use. Nearer ones count more.
USE_WINDOW = 7
# A context word's weight is a / (a + p(word)), as in SIF, so that function words do not dominate. This is a.
USE_SMOOTHING = 0.003
# Principal axes are scaled by this power of their variance: the window's vectors, which tell the topic, are
# whitened halfway, and those of the two adjacent words, which tell the grammar, wholly.
TOPIC_POWER = -0.25
ADJACENT_POWER = -0.5
# The weight of each adjacent word, where the whole window has 1.
ADJACENT_WEIGHT = 0.5
# A block with n uses of a word weighs n / (n + this), so that one book's many uses do not dominate.
HALF_WEIGHT_USES = 4
# A score stays under (the weight of the word's blocks in a period) / this, so rare words cannot lead.
FULL_WEIGHT = 15
# More uses of a word in one period tell little more, so about this many, evenly spread, stand for them.
MOST_USES = 1500
# A longer timeline is tested as so many periods, since single years have too few uses of most words.
MOST_PERIODS = 4
# With fewer clusters in a period, their habits cannot be told from the period's.
LEAST_CLUSTERS = 5
# The test's time grows with the cube of its blocks. These limit the blocks of a period, and the cells in all.
MOST_BLOCKS = 40
MOST_CELLS = 160
# A corpus that marks no documents is cut into so many stretches, one for each block.
STRETCHES = 40
# A collocate meets the word in so many blocks, or else it may be one author's habit.
LEAST_COLLOCATE_BLOCKS = 3
# So many words in a row seldom recur by chance, so they make a repeat. From so many copies it is boilerplate.
SHINGLE = 6
BOILERPLATE_COPIES = 4
# A running head has so many copies, and one for every so many documents. Short lines that are more than
# this share of the text are its content.
LEAST_HEAD_COPIES = 10
DOCUMENTS_A_HEAD_COPY = 10
MOST_HEAD_SHARE = 0.1
# Where numerals are more than this share of the text, they are names, as of items, and not numbering.
MOST_NUMERALS = 0.25
# Corpora must share so many words, and this share of their text. German and English share 3%.
LEAST_SHARED_WORDS = 5
LEAST_OVERLAP = 0.15
# `stability` resamples so many blocks, which are long enough to keep most of a document together.
BOOTSTRAP_BLOCKS = 100

# Documents. These were chosen on ten sets: search, intents, news, speeches, paragraphs and sentences.

# More dimensions gain little, and fewer cost search most.
TABLE_DIMENSIONS = 256
# By default a table has at most so many words. Fitting takes about 24 bytes for each of its numbers.
MOST_TABLE_WORDS = 250_000
# A word shares rows with the words that start alike, which stands in for a stemmer.
PREFIX_LENGTHS = 4, 6
# The word vectors are only a start, so they need no more dimensions or epochs, and no rarer words.
START_EPOCHS = 2
START_DIMENSIONS = 100
START_MIN_COUNT = 5
# A wide window gives topics more than grammar.
START_WINDOW = 15
# Random vectors tell so few words apart as well as trained ones.
START_LEAST_WORDS = 100
# This much of the start stays in a row, so that a word which tells no documents apart has a direction too.
START_SHARE = 1e-3
# An axis of the documents is divided by (its variance + the least)^power. The variances add up to at most 1.
WHITENING_POWER = 0.5
LEAST_VARIANCE = 1e-6
# A piece's weight is idf^power * its residual IDF. The contrastive steps do the rest of IDF's work.
IDF_POWER = 0.25
# In each step, a span of words picks the window around it among so many. More steps gain next to nothing.
CONTRASTIVE_STEPS = 20
CONTRASTIVE_BATCH = 768
# A batch has at most this share of the documents, so that a small corpus takes little time.
CONTRASTIVE_SHARE = 1 / 3
SPAN_WORDS = 16
WINDOW_WORDS = 128
TEMPERATURE = 0.27
CONTRASTIVE_RATE = 0.22
# This share of the mean token is taken from each row. All of it would leave a typical text no direction.
CENTRING = 0.8
