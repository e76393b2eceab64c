import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import scipy.linalg  # noqa: F401 (so that both BLAS libraries are there from the start)
from joblib import parallel_config
from support import STRANGER, WORDS, stream_of
from threadpoolctl import threadpool_info, threadpool_limits

from wordshape import Clip, Corpus, Recognizer, parallel, read_corpus
from wordshape.errors import SettingError
from wordshape.parallel import limited_to, n_threads, single_threaded_blas, spread
from wordshape.search import find
from wordshape.synth import speak


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.fixture
def usual():
    """BLAS as a host would have it, whatever the environment says."""
    with threadpool_limits(2):
        counts = blas_threads()
    with ThreadPoolExecutor(1) as other:  # threadpoolctl obeys only one living thread at a time
        limit = other.submit(threadpool_limits, 2).result()
    yield counts
    with limit:
        pass


@pytest.fixture
def eight_cores(monkeypatch):
    monkeypatch.setattr(parallel, "_cores", lambda: 8)


def test_the_blas_limit_holds_from_the_first_thread_in_to_the_last_one_out(usual):
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        first.submit(single_threaded_blas.__enter__).result()
        second.submit(single_threaded_blas.__enter__).result()
        first.submit(single_threaded_blas.__exit__).result()
        assert blas_threads() <= {1}
        second.submit(single_threaded_blas.__exit__).result()
        assert blas_threads() == usual
        with threadpool_limits(1):
            assert blas_threads() <= {1}


@pytest.mark.parametrize("threads", [1, 2])
def test_the_work_has_the_blas_limit_and_the_callers_loop_does_not(usual, eight_cores, threads):
    def work(item):
        time.sleep(0.002)
        return item, blas_threads()

    with limited_to(threads):
        seen = [(*output, blas_threads()) for output in spread(work, range(40), batch=1)]
    assert seen == [(item, {1} if usual else set(), usual) for item in range(40)]


def test_no_progress_callback_has_the_blas_limit(usual, eight_cores, corpus_folder):
    seen = {}

    def progress(stage, done, total):
        seen.setdefault(stage, set()).update(blas_threads())

    recognizer = Recognizer(frontend="mfcc").fit(corpus_folder, progress=progress)
    list(recognizer.recognize_clips(read_corpus(corpus_folder).clips, progress=progress))
    find(recognizer, Clip(stream_of(WORDS * 4)[0]), progress=progress)
    assert seen == dict.fromkeys(["Reading", "Learning words", "Testing", "Recognising", "Seconds searched"], usual)


@pytest.mark.parametrize(
    ("config", "threads", "expected"),
    [
        ({}, None, 8),
        ({}, 3, 3),
        ({}, 99, 8),
        ({"n_jobs": 1}, None, 1),
        ({"n_jobs": 2}, 3, 2),
        ({"n_jobs": -2}, None, 7),
        ({"n_jobs": -99}, None, 1),
        ({"backend": "threading", "n_jobs": 1}, None, 1),
        ({"backend": "sequential"}, None, 1),
    ],
)
def test_the_lowest_limit_holds(eight_cores, config, threads, expected):
    everyone = threading.Barrier(expected, timeout=30)

    def work(item):
        everyone.wait()
        return threading.get_ident(), n_threads()

    with parallel_config(**config), limited_to(threads):
        idents, within = zip(*spread(work, range(4 * expected), batch=1), strict=True)
    assert len(set(idents)) == expected and set(within) == {1}


def test_the_cores_are_those_that_joblib_allows():
    code = "from wordshape.parallel import n_threads; print(n_threads())"
    assert subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"LOKY_MAX_CPU_COUNT": "1"}) == b"1\n"


def test_a_recogniser_keeps_to_its_threads_and_to_this_process(eight_cores, model_file):
    word, places = speak(WORDS[0], STRANGER), set()

    def sound():
        places.add((os.getpid(), threading.get_ident()))
        return word

    here, clips = {(os.getpid(), threading.get_ident())}, [Clip(sound, WORDS[0]) for _ in range(4)]
    list(Recognizer.load(model_file, threads=1).recognize_clips(clips))
    Recognizer(frontend="mfcc", threads=1).fit(Corpus(clips))
    assert places == here
    list(Recognizer.load(model_file).recognize_clips(clips * 130))
    assert places > here and {pid for pid, _ in places} == {os.getpid()}


@pytest.mark.parametrize("threads", [0, -1, 1.5, "2"])
def test_a_bad_number_of_threads_is_refused(threads):
    with pytest.raises(SettingError, match="threads"):
        Recognizer(threads=threads)
