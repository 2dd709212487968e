"""Trains the built-in tagger and writes the package's model file.

python -m training.train DATA labels.jsonl [--wordnet en_core_web_sm]
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.corpus import real_tweets
from topictrace_core.jit import Array, kernel
from topictrace_core.terms import linear
from topictrace_core.terms.characters import fold
from topictrace_core.terms.model import MODEL_FILE, Model
from topictrace_core.terms.tagger import read
from training import examples
from training.characters import character_table
from training.examples import UNKNOWN, Example, gist
from training.vocabulary import Dictionary, Evidence, build_lexicon

EPOCHS = 4
RATE = 0.1
GOLD_WEIGHT = 3.0  # of a person's label, against the teacher's
DROPOUT = 0.15  # so that no feature is relied on, as new text lacks many


def features_and_labels(labelled: list[Example], model: Model) -> tuple[Array, Array]:
    """For each token that the model would tag, its features, and its tag and entity."""
    reading = read(fold([e.text for e in labelled], model.characters), model)
    (text, tokens, offsets, _), english = reading, reading.english
    rows, features = linear.features(text.codes, tokens, offsets, english)
    posts = np.searchsorted(offsets, rows, side="right") - 1
    starts = text.origins[tokens["start"][rows]]
    known = {
        (post, label.start): (label.tag, label.entity)
        for post, example in enumerate(labelled)
        for label in example.labels
    }
    places = zip(posts.tolist(), starts.tolist(), strict=True)
    return features, np.array([known.get(place, (UNKNOWN, UNKNOWN)) for place in places])


@kernel
def fit(features: Array, labels: Array, importance: Array) -> Array:
    """Two three-way logistic regressions by AdaGrad, each with its first class held at zero."""
    np.random.seed(0)
    weights = np.zeros((1 << linear.FEATURE_BITS, 4), np.float32)
    squares = np.full(weights.shape, 0.1, np.float32)
    kept = np.empty(linear.FEATURES, np.int64)
    for _ in range(EPOCHS):
        for token in np.random.permutation(len(features)):
            size = 0
            for row in features[token]:
                kept[size] = row
                size += np.random.random() >= DROPOUT
            for head in range(2):
                label = labels[token, head]
                if label == UNKNOWN:
                    continue
                one = two = 0.0
                for row in kept[:size]:
                    one += weights[row, 2 * head]
                    two += weights[row, 2 * head + 1]
                odds = np.exp(one), np.exp(two)
                for column in range(2):
                    error = odds[column] / (1 + odds[0] + odds[1]) - (label == column + 1)
                    step, at = error * importance[token], 2 * head + column
                    for row in kept[:size]:
                        squares[row, at] += step * step
                        weights[row, at] -= RATE * step / np.sqrt(squares[row, at])
    return weights


def train_weights(sources: list[tuple[list[Example], float]], model: Model) -> Array:
    features, labels = zip(
        *(features_and_labels(source, model) for source, _ in sources), strict=True
    )
    importance = np.repeat([weight for _, weight in sources], [len(part) for part in labels])
    weights = fit(np.concatenate(features), np.concatenate(labels), importance)
    return np.round(weights * linear.SCALE).clip(-127, 127).astype(np.int8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("labels", type=Path, help="from training.label")
    parser.add_argument("--wordnet", default="en_core_web_sm", help="a pipeline that carries it")
    parser.add_argument("--out", type=Path, default=MODEL_FILE)
    args = parser.parse_args()
    gold = args.data / "tagging"
    held_out = {gist(example.text) for example in examples.ark(gold / "daily547.conll")}
    oct27 = [e for e in examples.ark(gold / "oct27.conll") if gist(e.text) not in held_out]
    # The benchmark leaves out of Tweebank what is in oct27.
    held_out |= {gist(e.text) for e in examples.tweebank(gold / "en-ud-tweet-dev.conllu")}
    taught = [e for e in examples.teacher(args.labels) if gist(e.text) not in held_out]
    wnut = [e for e in examples.wnut(gold / "wnut17train.conll") if gist(e.text) not in held_out]
    tweets = [text for text in real_tweets(args.data) if gist(text) not in held_out]

    characters = character_table()
    vocabulary = build_lexicon(Evidence(tweets, taught), Dictionary(args.wordnet), characters)
    model = Model(characters, *vocabulary, weights=np.empty((0, 4), np.int8))
    weights = train_weights([(taught, 1.0), (oct27, GOLD_WEIGHT), (wnut, 1.0)], model)
    np.savez_compressed(args.out, **model._replace(weights=weights)._asdict())
    print(f"{len(taught):,} teacher's tweets; {args.out}: {args.out.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
