"""Save a tiny file of every kind that a release can save, with the answers that the release gives.

Build the release's commit in place, and run `PYTHONPATH=THAT_CHECKOUT python make.py`. It writes
`format-N.tar.xz` beside this file. Format 1 is from commit 222e434, 2 from 31976ed, 3 from 38bd675,
and 4 from release 0.4.0.
"""

import gzip
import json
import os
import pickle
import runpy
import tarfile
import tempfile
from contextlib import contextmanager, nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from gensim.models.doc2vec import TaggedDocument

import gensim_pmivec
from gensim_pmivec import PMIVec, RawText, _storage
from gensim_pmivec.callbacks import Checkpoint, EarlyStopping

HERE = Path(__file__).resolve().parent
SETTINGS = {"vector_size": 8, "min_count": 1, "workers": 1, "epochs": 5, "sample": 0}
OPTIONS = "--vector-size 8 --min-count 1 --workers 1 --epochs 5 --sample 0 -q"

_random = np.random.RandomState(0)  # whose numbers are the same in every NumPy
TOPICS = [[f"{topic}{n}" for n in _random.randint(6, size=12)] for topic in "abc" * 150]
NUMBERS = [[10 * "abc".index(word[0]) + int(word[1]) for word in sentence] for sentence in TOPICS]
MORE = [[*sentence[:6], f"{sentence[0][0]}9", *sentence[6:]] for sentence in TOPICS[:90]]
EDGES = [(10 * group + a, 10 * group + b) for group in range(3) for a in range(6) for b in range(a)]
RAW = [
    " ".join(sentence).capitalize() + (", a New York." if row % 30 == 0 else ".")
    for row, sentence in enumerate(TOPICS)
]
DOCUMENTS = ["A1 b2, a3.", "c1 c9", "unknown"]

# What `pmivec train` is given, beside OPTIONS.
COMMANDS = {
    "command": "raw.txt",
    "command-tokenized": "topics.txt --tokenized",
    "command-phrases": "raw.txt --phrases --phrase-threshold 0.5",
    "command-held-out": "raw.txt --phrases --phrase-threshold 0.5 --held-out dev.txt --patience 9",
    "command-events": "events.csv --item item --session session",
    "command-graph": "edges.txt --graph --walk-length 20",
}
_SINCE_FORMAT_3 = "command-events", "command-graph"


def write_inputs():
    events = (f"{row},{word}" for row, sentence in enumerate(TOPICS) for word in sentence)
    for name, lines in {
        "topics.txt": map(" ".join, TOPICS),
        "raw.txt": RAW,
        "dev.txt": RAW[:50],
        "events.csv": ["session,item", *events],
        "edges.txt": (f"{'abc'[a // 10]}{a % 10} {'abc'[b // 10]}{b % 10}" for a, b in EDGES),
    }.items():
        Path(name).write_text("".join(f"{line}\n" for line in lines), newline="\n")


def resumable_runs():
    """The arguments with which each checkpointed run starts, and resumes."""
    runs = {
        "list": {"sentences": TOPICS},
        "ints": {"sentences": NUMBERS},
        "file": {"corpus_file": "topics.txt"},
        "raw-text": {"sentences": RawText("raw.txt")},
        "stopping": {"sentences": TOPICS, "callbacks": [EarlyStopping(TOPICS[:50], patience=9)]},
    }
    if _storage.FORMAT_VERSION >= 3:
        runs["graph"] = {"sentences": gensim_pmivec.RandomWalks(EDGES, walk_length=20)}
    return runs


def model_answers(model):
    words = model.wv.index_to_key
    answers = {
        "words": words,
        "settings": [getattr(model, name) for name in ("objective", "vector_size", "window", "epochs")],
        "totals": [model.corpus_count, getattr(model, "corpus_total_words", 0), model.train_count],
        "loss_history": model.loss_history,
        "phrases": getattr(model, "phrases", None) and model.phrases.phrasegrams,
    }
    if words:
        counts = [model.wv.get_vecattr(word, "count") for word in words]
        answers |= {"counts": counts, "vectors": model.wv.vectors, "syn1neg": model.syn1neg}
    if model.train_count:
        answers["pmi"] = model.pmi(words[:6], words[1:7])
    return answers


def vectors_answers(vectors):
    unknown = ["a19"] if hasattr(vectors, "bucket") else []
    return {"words": vectors.index_to_key, "vectors": vectors[vectors.index_to_key + unknown]}


def transformer_answers(transformer):
    return {"rows": transformer.transform(DOCUMENTS), "words": transformer.model_.wv.index_to_key}


def comparison_answers(result):
    words = sorted(row.word for row in result.table())
    return {
        "groups": [list(map(str, names)) for names in (result.groups, result.eras)],
        "clusters": result.clusters,
        "words": words,
        "counts": [result.counts(word) for word in words],
        "change": [result.change(word) for word in words],
        "q_values": [result.row(word).q_value for word in words],
        "vectors": [result.first["a0"], result.second["a0"]],
        "trajectory": result.trajectory("a0", ["b1"]).similarity["b1"],
    }


def encoder_answers(encoder):
    return {"words": encoder.table.index_to_key, "rows": encoder.encode([*DOCUMENTS[1:], "a1 b2"])}


def doc2vec_answers(model):
    tags = {"tags": model.dv.index_to_key, "tag_vectors": model.dv.vectors}
    return vectors_answers(model.wv) | tags | {"rows": model.infer_vector(["a1", "b2"])}


def tagged_topics():
    return [TaggedDocument(words, [number, words[0][0]]) for number, words in enumerate(TOPICS[:30])]


def command(line):
    with patch("sys.argv", ["pmivec", *line.split()]):
        try:
            runpy.run_module("gensim_pmivec", run_name="__main__")
        except SystemExit as end:
            assert not end.code, line


@contextmanager
def checkpoints_until(epochs):
    """Leave each checkpoint as a kill after so many epochs would."""
    save = PMIVec.save

    def save_early(model, path, *arguments, **options):
        if len(model.loss_history) <= epochs or not str(path).endswith(".checkpoint"):
            save(model, path, *arguments, **options)

    with patch.object(PMIVec, "save", save_early):
        yield


def save_models(version):
    model = PMIVec(TOPICS, **SETTINGS)
    model.save("plain.model")
    model.save("large.model", sep_limit=100)
    model.save("large.model.gz", sep_limit=100)
    with Path("open-file.model").open("wb") as file:
        model.save(file)
    Path("pickled.model").write_bytes(pickle.dumps(model))
    model.save("ignoring.model", ignore=["_run"], sep_limit=100)
    model.wv.save("plain.vectors")
    if version >= 2:
        model.subword_vectors(bucket=50).save("subwords.vectors")
        PMIVec(TOPICS, deterministic=True, **SETTINGS).save("deterministic.model")
    if version >= 3:
        kind = "--vectors refined" if version == 3 else ""
        command(f"export plain.model --format keyedvectors {kind} -o exported.vectors")
        PMIVec.start_from(model.wv, MORE, **SETTINGS).save("started.model")
        PMIVec.start_from(model.wv, **SETTINGS).save("started-untrained.model")
        PMIVec(gensim_pmivec.RandomWalks(EDGES, walk_length=20), **SETTINGS).save("graph.model")
        rare = PMIVec([*TOPICS, ["a1", "a9"] * 3], **SETTINGS | {"min_count": 5})
        rare.save("rare-words.model")
        rare.drop(["b0"])
        rare.save("dropped.model")
        with checkpoints_until(7):
            model.update(MORE, callbacks=[Checkpoint("update.checkpoint")])
    else:
        model.build_vocab(MORE, update=True)
        model.train(MORE, total_examples=len(MORE), epochs=5)
    model.save("updated.model")

    (model := PMIVec(**SETTINGS)).save("blank.model")
    model.build_vocab(TOPICS)
    model.save("untrained.model", sep_limit=100)
    PMIVec(TOPICS, objective="paper", **SETTINGS).save("paper.model")
    PMIVec(RawText("raw.txt"), **SETTINGS).save("raw-text.model")
    (model := PMIVec(NUMBERS, **SETTINGS)).save("ints.model")
    model.wv.save("ints.vectors")
    from_word2vec = PMIVec.start_from if version >= 4 else PMIVec.from_word2vec
    from_word2vec(Word2Vec(TOPICS, sg=1, **SETTINGS)).save("from-word2vec.model")


def save_runs(version):
    PMIVec(TOPICS, callbacks=[Checkpoint("finished.checkpoint")], **SETTINGS)
    with checkpoints_until(0):
        PMIVec(TOPICS, callbacks=[Checkpoint("unstarted.checkpoint")], **SETTINGS)
    with checkpoints_until(2):
        for name, run in resumable_runs().items():
            callbacks = [*run.pop("callbacks", []), Checkpoint(f"{name}.checkpoint")]
            PMIVec(**run, callbacks=callbacks, **SETTINGS)
        for name, line in COMMANDS.items():
            if version >= 3 or name not in _SINCE_FORMAT_3:
                command(f"train {line} {OPTIONS} --checkpoint {name}.checkpoint -o {name}.model")
    command(f"train {COMMANDS['command-phrases']} {OPTIONS} -o command-phrases.model --force")
    PMIVec.load("command-phrases.model").save("command-phrases.large.model", sep_limit=100)


def save_earlier_models(version):
    """A model that came through earlier releases keeps traces of them."""
    for earlier in range(1, version):
        with tarfile.open(HERE / f"format-{earlier}.tar.xz") as archive:
            Path(name := f"from-format-{earlier}.model").write_bytes(
                archive.extractfile("plain.model").read()
            )
        PMIVec.load(name).save(name)


def save_spark_model(version):
    """What the release's Spark model holds, so that it is checked without Java."""
    import pyarrow.parquet

    rows = pyarrow.parquet.read_table(HERE.parents[1] / f"cluster/saved/format-{version}/data").to_pylist()
    Path("spark.model").write_bytes(
        b"".join(row["bytes"] for row in sorted(rows, key=lambda row: row["part"]))
    )


def save_transformers(version):
    from gensim_pmivec.sklearn import PMIVecTransformer

    for name, options in ({"plain": {}} | ({"subwords": {"subwords": True}} if version >= 2 else {})).items():
        # Unused buckets are random, and the usual 50,000 of them would not compress.
        with patch("gensim_pmivec._queries.subwords.FEWEST_BUCKETS", 50) if version >= 4 else nullcontext():
            transformer = PMIVecTransformer(**SETTINGS, **options).fit(RAW)
        Path(f"{name}.transformer").write_bytes(gzip.compress(pickle.dumps(transformer)))


def save_comparisons():
    """The word a0 moves to topic b."""
    from gensim_pmivec.comparison import compare

    moved = [[{"a0": "b0", "b0": "a0"}.get(word, word) for word in sentence] for sentence in TOPICS]
    sentences = TOPICS[:120] + moved[120:240]
    compare(sentences[:120], sentences[120:], **SETTINGS).save("two-corpora.comparison.gz")
    rows = (f"{2001 + row // 40},w{row // 3 % 8},{' '.join(each)}." for row, each in enumerate(sentences))
    Path("years.csv").write_text("\n".join(["year,author,text", *rows]))
    command(f"compare years.csv --field text --by year --cluster author --save years.comparison {OPTIONS}")


def save_documents():
    from gensim_pmivec import DocumentEncoder, PMIDoc2Vec
    from gensim_pmivec.sklearn import DocumentVectorizer

    settings = {"vector_size": 8, "workers": 1}
    encoder = DocumentEncoder(RAW, **settings)
    for bits in 32, 16, 8:
        encoder.save(f"{bits}-bits.encoder", bits)
    DocumentEncoder(RAW, tokenizer=str.split, **settings).save("tokenized.encoder")
    DocumentEncoder([text.split() for text in RAW], **settings).save("lists.encoder")
    Path("plain.vectorizer").write_bytes(pickle.dumps(DocumentVectorizer(**settings).fit(RAW)))
    model = PMIDoc2Vec(tagged_topics(), **settings)
    model.save("plain.doc2vec")
    model.save("large.doc2vec", sep_limit=100)
    Path("pickled.doc2vec").write_bytes(pickle.dumps(model))


def answers_of(file):
    if file.suffix == ".encoder":
        return encoder_answers(gensim_pmivec.DocumentEncoder.load(file))
    if file.suffix == ".vectorizer":
        return encoder_answers(pickle.loads(file.read_bytes()).encoder_)
    if file.suffix == ".doc2vec":
        return doc2vec_answers(gensim_pmivec.PMIDoc2Vec.load(file))
    if ".comparison" in file.name:
        from gensim_pmivec.comparison import CorpusComparison

        return comparison_answers(CorpusComparison.load(file))
    if file.suffix == ".transformer":
        return transformer_answers(pickle.loads(gzip.decompress(file.read_bytes())))
    if file.suffix == ".vectors":
        return vectors_answers(KeyedVectors.load(str(file)))
    return model_answers(PMIVec.load(file))


def as_json(value):
    return json.dumps(value, default=lambda array: array.tolist())


def main():
    version = _storage.FORMAT_VERSION
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)  # a model records the names of its files
        write_inputs()
        save_models(version)
        save_runs(version)
        save_transformers(version)
        save_earlier_models(version)
        save_spark_model(version)
        if version >= 3:
            save_comparisons()
        if version >= 4:
            save_documents()
        files = [file for file in sorted(Path().iterdir()) if file.suffix not in (".txt", ".csv")]
        answers = {file.name: answers_of(file) for file in files if file.suffix not in (".npy", ".npz")}
        Path("answers.json").write_text(as_json(answers))
        with tarfile.open(HERE / f"format-{version}.tar.xz", "x:xz") as archive:
            for file in *files, "answers.json":
                archive.add(file)
        os.chdir(HERE)


if __name__ == "__main__":
    main()
