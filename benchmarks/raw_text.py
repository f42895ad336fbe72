"""Time `pmivec train` on raw text against `PMIVec(corpus_file=...)` on the same words, both to a saved model.

The raw text is made from a tokenised corpus, by giving it capitals, punctuation and curly quotes. With
--cyrillic, both copies are also spelled in Cyrillic, so that hardly a letter is ASCII.
"""

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from string import ascii_lowercase
from time import perf_counter

from gensim_pmivec import PMIVec
from gensim_pmivec._core.settings import usable_cores

DRESSINGS = {"{}": 800, "{},": 70, "{}.": 50, "“{}”": 8, "({})": 12, "{} —": 4, "'{}'": 3, "{};": 3}
CAPITALISED = 0.15
TO_CYRILLIC = str.maketrans(ascii_lowercase, "".join(map(chr, range(0x430, 0x44A))))
BASELINE = """
import sys
from gensim_pmivec import PMIVec
PMIVec(corpus_file=sys.argv[1], workers=int(sys.argv[3])).save(sys.argv[2])
"""


def write_copies(corpus: Path, tokens: Path, raw: Path, cyrillic: bool) -> None:
    chance = random.Random(0)
    with (
        corpus.open(encoding="utf-8") as lines,
        tokens.open("w", encoding="utf-8") as plain,
        raw.open("w", encoding="utf-8") as dressed,
    ):
        for line in lines:
            words = (line.translate(TO_CYRILLIC) if cyrillic else line).split()
            print(*words, file=plain)
            forms = chance.choices(list(DRESSINGS), list(DRESSINGS.values()), k=len(words))
            words = [word.capitalize() if chance.random() < CAPITALISED else word for word in words]
            print(" ".join(forms).format(*words), file=dressed)


def seconds(*arguments: object) -> float:
    started = perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="lower-cased words, a sentence a line")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cyrillic", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tokens, raw, first, second = (Path(folder, name) for name in ("tokens.txt", "raw.txt", "a", "b"))
        write_copies(arguments.corpus, tokens, raw, arguments.cyrillic)
        ratios = []
        for _ in range(arguments.runs):
            baseline = seconds("-c", BASELINE, tokens, first, usable_cores())
            command = seconds("-m", "gensim_pmivec", "train", raw, "-o", second, "--force")
            ratios.append(command / baseline)
            print(f"corpus_file {baseline:.1f} s, raw text {command:.1f} s, ratio {ratios[-1]:.2f}")
        print(f"median ratio {statistics.median(ratios):.2f} on {usable_cores()} cores")
        for name, model in [("corpus_file", PMIVec.load(first)), ("raw text", PMIVec.load(second))]:
            print(f"{name}: {model.corpus_total_words:,} words, vocabulary {len(model.wv):,}")


if __name__ == "__main__":
    main()
