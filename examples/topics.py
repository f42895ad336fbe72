"""Top2Vec finds the topics of the Lee corpus, with PMIDoc2Vec in Doc2Vec's place."""

from pathlib import Path
from unittest.mock import patch

from gensim.test.utils import datapath
from top2vec import Top2Vec

from gensim_pmivec import PMIDoc2Vec

stories = Path(datapath("lee_background.cor")).read_text().splitlines()

# Top2Vec has no argument for the class.
with patch("top2vec.top2vec.Doc2Vec", PMIDoc2Vec):
    model = Top2Vec(stories, min_count=5, embedding_model="doc2vec", workers=1, verbose=False)

print("Topics:", model.get_num_topics())
topic_words, *_ = model.query_topics("suicide attacks in Jerusalem", num_topics=1)
print("Nearest topic:", *topic_words[0][:10])
