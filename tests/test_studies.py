import csv
import shutil
from collections import Counter

import pytest
from distributed import Client, LocalCluster
from joblib import parallel_config
from numpy.testing import assert_array_equal
from support import STRANGER, TEACHERS, require, require_encoder, run, write_corpus

from wordshape import MFCC, Recognizer, Structure, read_corpus
from wordshape.errors import CorpusError
from wordshape.names import Study
from wordshape.studies import Request, jobs, reproduce
from wordshape.studies.discriminative import fixed_words, vowel_shares
from wordshape.synth import japanese


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("own"), voices=[*TEACHERS, STRANGER])


def test_the_quick_run_does_every_study(tmp_path):
    require_encoder()
    require(shutil.which("espeak-ng"), "espeak-ng is not installed")
    done = run("reproduce", "-o", tmp_path, "--quick")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert (
        done.returncode == 0
        and page.count("<h2>") == len(Study)
        and page.count("Our data: synthetic") == page.count("<table>")
    )
    assert all((tmp_path / f"{study}.csv").exists() for study in Study) and "Held:" in done.stdout
    assert all(float(row["ours"]) > 70 for name in ("methods", "svm") for row in rows(tmp_path / f"{name}.csv"))
    at_far_warp = {row["system"]: float(row["accuracy"]) for row in rows(tmp_path / "warp.csv") if row["warp"] == "0.4"}
    assert at_far_warp["Word HMM"] < 50
    assert all("on the encoder" in (tmp_path / f"{name}.csv").read_text() for name in ("methods", "warp", "choice"))


def test_an_interrupted_study_resumes_where_it_stopped(own, tmp_path):
    request = Request(tmp_path, quick=True, corpus=own, frontend="mfcc")

    def interrupt(stage, done, total):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        reproduce(request, ["methods"], progress=interrupt)
    totals = set()
    reproduce(request, ["methods"], progress=lambda stage, done, total: totals.add(total))
    assert totals == {4} and len(rows(tmp_path / "methods.csv")) == 7


def test_without_espeak_the_study_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (finding,) = reproduce(Request(tmp_path, frontend="mfcc"), ["svm"])
    assert "apt install espeak-ng" in "".join(finding.summary())


def test_a_speaker_cannot_be_on_both_sides(own, tmp_path):
    with pytest.raises(CorpusError, match="both the training and the test"):
        reproduce(Request(tmp_path, corpus=own, test_corpus=own, frontend="mfcc"), ["methods"])


def test_the_error_analysis_counts_the_vowels_of_fixed_words():
    assert (
        len(set(japanese.WORDS)) == 212
        and japanese.morae("きんぎょ") == ["ki", "n", "gyo"]
        and japanese.morae("きって") == ["ki", "q", "te"]
    )
    fixed = fixed_words(["a", "a", "b", "b"], before=[False, False, True, False], after=[True, True, False, False])
    assert fixed == Counter(a=2)
    assert vowel_shares(fixed, {"a": ["ki", "n", "gyo"]}) == {"a": 0, "i": 50, "u": 0, "e": 0, "o": 50}


def test_a_dask_cluster_gives_the_same_results(own, tmp_path):
    def compute(name):
        Recognizer(frontend="mfcc").fit(own).save(tmp_path / name)
        return Structure().fit_transform(MFCC().transform([clip.audio for clip in read_corpus(own)]))

    expected = compute("here")
    reproduce(Request(tmp_path / "a", True, own, frontend="mfcc"), ["warp"])
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        with parallel_config("dask"):
            assert_array_equal(compute("there"), expected)
        reproduce(Request(tmp_path / "b", True, own, frontend="mfcc"), ["warp"], scheduler=cluster.scheduler_address)
        assert any(client.run(lambda: jobs._slot.cache_info().currsize).values())
    assert (tmp_path / "here").read_bytes() == (tmp_path / "there").read_bytes()
    assert rows(tmp_path / "a/warp.csv") == rows(tmp_path / "b/warp.csv")
