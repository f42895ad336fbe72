"""Train on a cluster, and save an ordinary model: spark-submit spark_submit.py TEXT MODEL PARTITIONS."""

import sys

from pyspark.ml.feature import RegexTokenizer
from pyspark.sql import SparkSession

from gensim_pmivec.spark import PMIVec

text, output, partitions = sys.argv[1:]
spark = SparkSession.builder.appName("PMIVec").getOrCreate()

tokenizer = RegexTokenizer(inputCol="value", outputCol="words", pattern=r"[^\p{L}\p{M}\p{N}]+")
sentences = tokenizer.transform(spark.read.text(text))
model = PMIVec(inputCol="words", outputCol="vector", maxIter=5, numPartitions=int(partitions)).fit(sentences)

model.getVectors().show(5)
model.to_gensim().save(output)
