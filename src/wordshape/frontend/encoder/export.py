"""A copy of the encoder to carry to a computer with no network."""

import hashlib
from pathlib import Path

from wordshape.errors import SetupError
from wordshape.files import replacing
from wordshape.frontend.encoder import source


def export_encoder(folder: Path) -> Path:
    """Put the published weights in a folder, and give their path. Other weights that are there stay."""
    target = folder / Path(source.FILE).name
    if target.exists():
        if not _is_published(target.read_bytes()):
            raise SetupError(f'"{target}" is another encoder, or is damaged. Move it away, or name another folder.')
        return target
    for again in (False, True):
        if _is_published(weights := source.fetch(again=again).read_bytes()):
            folder.mkdir(parents=True, exist_ok=True)
            with replacing(target) as draft:
                draft.write_bytes(weights)
            return target
    raise SetupError("The encoder was damaged on its way here, twice. Try again later.")


def _is_published(weights: bytes) -> bool:
    return hashlib.sha256(weights).hexdigest() == source.SHA256
