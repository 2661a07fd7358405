"""Scoring classifiers side by side: accuracy for each word, for the words, for all, and time."""

import time
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tcc_keras.errors import InputError
from tcc_keras.reading.classifier import Classifier
from tcc_keras.synthesis.word_signs import WORDS
from tcc_keras.training.sorted_images import SortedImages

_Z = 1.96


@dataclass(frozen=True)
class Exam:
    asked: SortedImages
    answers: np.ndarray
    milliseconds: float


Exams = dict[str, list[Exam]]
"""For each network, one exam for each seed."""


def chosen_words(held_out: SortedImages, wanted: list[str] | None) -> list[str]:
    """Return the classes to score one by one: those wanted, else the paper's, else all."""
    tested = [held_out.names[label] for label in np.unique(held_out.labels)]
    if untested := [name for name in held_out.names if name not in tested]:
        raise InputError(f"Each class needs two images or more, and {untested[0]} has one.")
    words = [unicodedata.normalize("NFC", word) for word in wanted or ()]
    if unknown := [word for word in words if word not in tested]:
        raise InputError(f"{unknown[0]} is not among the classes: {', '.join(tested)}")
    return words or [word for word in WORDS if word in tested] or tested


def examine(models: Path, asked: SortedImages) -> Exam:
    """Classify the images one at a time, on one thread."""
    classifier, answers, seconds = Classifier(models, threads=1), [], []
    for image in asked.images:
        start = time.perf_counter()
        odds = classifier.classify(image)
        seconds.append(time.perf_counter() - start)
        answers.append(asked.names.index(next(iter(odds))))
    return Exam(asked, np.array(answers), 1000 * float(np.median(seconds)))


def wilson_interval(share: float, count: int) -> tuple[float, float]:
    pull = _Z**2 / count
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (share + pull / 2 - reach) / (1 + pull), (share + pull / 2 + reach) / (1 + pull)


def table(exams: Exams, words: list[str]) -> str:
    asked = next(iter(exams.values()))[0].asked
    groups = [(word, [word]) for word in words] + [("The words", words), ("All", asked.names)]
    rows = [["Class", "Images", *exams], ["---"] * (2 + len(exams))]
    for title, names in groups:
        labels = [asked.names.index(name) for name in names]
        count = int(np.isin(asked.labels, labels).sum())
        cells = [_accuracy(seeds, labels, count) for seeds in exams.values()]
        rows.append([title.replace("|", r"\|"), str(count), *cells])
    times = (np.median([exam.milliseconds for exam in seeds]) for seeds in exams.values())
    rows.append(["Time for an image", "", *(f"{ms:.2f} ms" for ms in times)])
    legend = "Percent right: the mean (each seed) [95% interval for a test set of this size].\n"
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\n{legend}"


def _accuracy(seeds: list[Exam], labels: list[int], count: int) -> str:
    shares = [(e.answers == e.asked.labels)[np.isin(e.asked.labels, labels)].mean() for e in seeds]
    low, high = wilson_interval(float(np.mean(shares)), count)
    each = ", ".join(f"{100 * share:.0f}" for share in shares)
    return f"{100 * np.mean(shares):.1f} ({each}) [{100 * low:.0f} to {100 * high:.0f}]"
