"""What a release saved opens whole, and recognises as it did."""

import json
import shutil
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from released.pin import hear
from support import require_encoder

from wordshape import Recognizer, read_corpus
from wordshape.studio.app import make_app

HERE = Path(__file__).parent
PINNED = {
    f"{path.parent.name}/{name}": pinned
    for path in HERE.glob("format-*/expected.json")
    for name, pinned in json.loads(path.read_bytes()).items()
}


def ranking(result):
    return {result["best"]: result["confidence"]} | {one["word"]: one["confidence"] for one in result["alternatives"]}


@pytest.mark.parametrize("name", PINNED)
def test_a_released_model_recognises_as_it_did_and_again_after_saving(name, tmp_path):
    facts, results = PINNED[name]["facts"], PINNED[name]["results"]
    if facts["encoder"]:
        require_encoder()
    Recognizer.load(HERE / name).save(tmp_path / "saved")
    for recognizer in map(Recognizer.load, (HERE / name, tmp_path / "saved")):
        described = json.loads(json.dumps(recognizer.describe()))
        assert all(described[key] == value for key, value in facts.items() if key != "format_version")
        for heard, expected in zip(hear(recognizer), results, strict=True):
            assert all(heard[key] == expected[key] for key in ("word", "best", "start", "end"))
            # The encoder's 8-bit arithmetic differs a little between processors.
            assert ranking(heard) == pytest.approx(ranking(expected), abs=0.05 if facts["encoder"] else 0.002)


def test_a_released_studio_folder_opens_whole(tmp_path):
    folder = shutil.copytree(HERE / "format-1" / "studio", tmp_path / "studio")
    studio = TestClient(make_app(folder, token="t"), "http://127.0.0.1", headers={"Authorization": "Bearer t"})
    state = studio.get("/api/state").json()
    speakers = {card["name"]: [take["speaker"] for take in card["takes"]] for card in state["words"]}
    assert speakers == {"a/b": ["man-1", "man-2"], "lights on": ["man-1", "man-2"], "_unknown": ["man-1"]}
    assert state["model"]["words"] == ["a/b", "lights on"] and state["model"]["current"]
    (trashed,) = [take["id"] for card in state["words"] for take in card["deleted"]]
    studio.post("/api/edits", json={"takes": {trashed: {"deleted": False}}})
    assert [clip.speaker for clip in read_corpus(folder) if clip.word == "_unknown"] == ["man-1", "man-2"]
