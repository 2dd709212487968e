"""From a job to its record."""

from threading import Lock

import numpy as np
from threadpoolctl import ThreadpoolController

from topictrace_core.jit import Array
from topictrace_core.key_index import KeyIndex
from topictrace_core.posts import iso_time
from topictrace_core.records import Summary, record_id
from topictrace_core.sparse import NONE
from topictrace_core.summaries.analysis import analyse
from topictrace_core.summaries.documents import read_documents
from topictrace_core.summaries.job import SummaryJob
from topictrace_core.summaries.noise import find_noise
from topictrace_core.summaries.settings import SummarySettings
from topictrace_core.summaries.themes import describe

# The matrices are too thin to gain from BLAS threads, which spin on the cores that the flow needs
# and may change the rounding. Their limit belongs to the whole process, so summaries take turns.
_blas = ThreadpoolController()
_turn = Lock()


def summarize(job: SummaryJob, settings: SummarySettings) -> Summary:
    """The themes of all the posts in a job. The same job and settings give the same record."""
    return summarize_posts(job, settings)[0]


def summarize_posts(job: SummaryJob, settings: SummarySettings) -> tuple[Summary, Array]:
    """The summary, and for each post of the job its theme's place in `Summary.topics`, or NONE.

    A post with the text or the stems of an earlier one has that one's theme. Noise has one only
    if it holds two of a theme's terms, and even then is not counted in the theme's `posts`.
    """
    text_of = KeyIndex().add(job.batch.fingerprints)
    job = job.capped(len(job.batch))  # the first post of each text, in the same order
    themes = np.full(len(job.batch), NONE)
    documents = read_documents(job.batch, settings.weighting)
    noise = find_noise(documents.tfidf, settings.noise)
    retained = int(job.counts.sum())
    summary = Summary(
        id=record_id("summary", job.group, job.start, job.end),
        window_start=iso_time(job.start),
        window_end=iso_time(job.end),
        posts=job.posts,
        duplicates=retained - documents.wordless - len(documents.posts),
        noise=documents.wordless + int(noise.sum()),
        k=0,
        eigenvalues=[],
        topics=[],
        clusters=[],
        sampled=job.sampled,
        retained=retained,
        group=job.group,
    )
    if not noise.all():
        with _turn, _blas.limit(limits=1, user_api="blas"):
            analysis = analyse(documents.tfidf[~noise], settings)
        summary.k = analysis.w.shape[1]
        summary.eigenvalues = analysis.eigenvalues.round(6).tolist()
        described = describe(job, documents, noise, analysis, settings.terms)
        summary.topics, themes[documents.posts], summary.clusters = described
    return summary, themes[documents.firsts[text_of]]
