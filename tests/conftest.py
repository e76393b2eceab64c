import os
import socket

import pytest
from hypothesis import settings
from support import require_encoder, write_corpus

from wordshape import Recognizer

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus_folder(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus"))


@pytest.fixture(scope="session")
def plain(corpus_folder):
    """The hybrid that needs no download."""
    return Recognizer(frontend="mfcc").fit(corpus_folder)


@pytest.fixture(scope="session")
def default(corpus_folder):
    require_encoder()
    return Recognizer().fit(corpus_folder)


@pytest.fixture(scope="session", params=["plain", "default"])
def hybrid(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def model_file(plain, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "words.wordshape"
    plain.save(path)
    return path


@pytest.fixture
def offline(tmp_path):
    """An environment with empty caches, whose hub is a port of ours that refuses connections."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "HF_HUB_CACHE": str(tmp_path / "hub")}
        yield os.environ | hub | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "WORDSHAPE_ENCODER": ""}
