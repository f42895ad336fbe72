"""Scripts that put no spaces between words."""

import pytest

from gensim_pmivec import PMIVec, RawText

SEGMENTED = {
    "Chinese": "我们 今天 去 图书馆 看 书 , 明天 在 家 休息",
    "Japanese": "私 は 毎日 コンピューター で 手紙 を 書き ます",
    "Thai": "วันนี้ ฉัน ไป โรงเรียน กับ เพื่อน",
    "Khmer": "ខ្ញុំ ទៅ សាលា រៀន ជាមួយ មិត្ត",
}


@pytest.mark.filterwarnings("ignore:PMIVec learned")
@pytest.mark.parametrize("language", SEGMENTED)
def test_clauses_for_words_get_a_warning_and_words_do_not(tmp_path, small, language):
    path, words = tmp_path / "a.txt", SEGMENTED[language].split()
    path.write_bytes(f"{''.join(words)}\nsome other words\n".encode() * 9)
    for corpus in {"sentences": RawText(path)}, {"corpus_file": path}, {"sentences": [["".join(words)]]}:
        with pytest.warns(UserWarning, match="whole clauses.*needs segmenting"):
            PMIVec(**corpus, **small)
    PMIVec([words] * 9, **small)


def test_a_few_quotations_and_korean_get_no_warning(topics, small):
    PMIVec([*topics, ["中华人民共和国", "a1"]], **small)
    PMIVec([["대한민국에서는", "사용되었습니다"]] * 9, **small)
