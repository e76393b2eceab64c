"""Where the encoder's weights come from: a folder that the user names, or one download."""

import logging
import os
from pathlib import Path

from wordshape.errors import SetupError

NAME = "Xenova/whisper-tiny"
FILE = "onnx/encoder_model.onnx"
REVISION = "5332fcc35e32a33b86612b9a57a89be7906102b1"
SHA256 = "39e81b6c86a5b2b4beda1bb3145486a769d594801f780a66cad1ae72c7ad2c5e"

WAYS_OUT = (
    "Either run `wordshape encoder FOLDER` on a computer with a network and give that as --encoder FOLDER, or train "
    "with --frontend mfcc, which needs no download."
)

_PATIENCE_S = 8


def named_file(folder: str | os.PathLike[str] | None) -> Path | None:
    """The weights in the folder given, or else in the one that WORDSHAPE_ENCODER names."""
    folder = folder or os.environ.get("WORDSHAPE_ENCODER")
    if not folder:
        return None
    for path in (Path(folder), Path(folder, FILE), Path(folder, Path(FILE).name)):
        if path.is_file():
            return path
    raise SetupError(
        f'"{folder}" has no {Path(FILE).name}. On a computer with a network, `wordshape encoder FOLDER` writes one.'
    )


def fetch(*, again: bool = False) -> Path:
    """The weights in Hugging Face's cache, downloaded first if they are not there, or `again` if damaged."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    if not again and isinstance(cached := try_to_load_from_cache(NAME, FILE, revision=REVISION), str):
        return Path(cached)
    try:
        # The download itself retries for half a minute before it admits that there is no network.
        get_hf_file_metadata(hf_hub_url(NAME, FILE, revision=REVISION), token=False, timeout=_PATIENCE_S)
        logging.getLogger("wordshape").info(f"Downloading the encoder ({NAME}, 33 MB). This happens once.")
        return Path(hf_hub_download(NAME, FILE, revision=REVISION, token=False, force_download=again))
    except Exception as error:  # the hub passes on the errors of whichever HTTP library it uses
        reason = str(error).partition("\n")[0] or type(error).__name__
        state = "on this computer is damaged" if again else "is not on this computer"
        raise SetupError(f"The encoder {state}, and could not be downloaded ({reason}). {WAYS_OUT}") from error
