"""From each released format to the next, in place. Their numbers are those of the release, and never change."""

from collections.abc import Callable
from typing import Any

from wordshape.recognizer.modelfile.tree import Tensors

_CUES_1 = (
    "constant,score,rival,field,advantage,worst,cover,worst cover,drift,drift with several voices,length,tempo,"
    "several voices,few takes,few words,one word"
)


def _store_the_hybrids_settings(tree: dict[str, Any], tensors: Tensors) -> None:
    """Format 1 left the front end and the search to the code, and held its parts by position."""
    sha256, hybrid = tree.pop("encoder_sha256"), tree["model"]
    tree["typed"] = {}
    tree["sequencing"], tree["pause_s"] = None, 0.3
    if hybrid["type"] != "Hybrid":
        return
    parts = hybrid["parts"]
    warps = [-0.18, -0.12, -0.06, 0.0, 0.06, 0.12, 0.18]
    hybrid["front"] = {
        "cepstra": {"warps": warps, "n_bands": 28, "floor_db": 24, "mean_share": 0.4},
        "encoder": sha256 and {"type": "Encoder", "sha256": sha256},
        "space": None,
        "reach": 0,
        "cleaning": 0,
    }
    proposer, steps_per_state, beam = ("encoder", 2.2, 0.1) if sha256 else ("mfcc", 1.3, 0.06)
    parts["search"] = {"proposer": proposer, "steps_per_state": steps_per_state, "beam": beam, "n_best": 8}
    parts["search"] |= {"warp_cost": 0.5, "warp_sharpness": 30, "rough_axes": 0, "n_exact": 50}
    parts["search"]["contrast"] = {"least_steps": 46, "beam": 0.003, "gain": 0.7}
    parts["tones"] = parts["typed"] = None
    parts["templates"] = {kind: parts[kind] for kind in ("encoder", "mfcc") if parts[kind]}
    for kind in parts["templates"]:
        for array in ("centre", "whitening", "states"):
            tensors[f"model.model.parts.templates.{kind}.{array}"] = tensors.pop(f"model.model.parts.{kind}.{array}")
    hybrid["n_rivals"] = len(tensors["model.model.parts.chains.sizes"])
    weights = tensors.pop("model.model.weights").tolist()
    hybrid["weights"] = dict(zip(("encoder", "mfcc", "contrast", "structure"), weights, strict=True))
    hybrid["calibration"], hybrid["patterns"] = {"cues": _CUES_1.split(","), "slopes": None, "prior_power": 0.35}, None
    tensors["model.model.calibration.slopes"] = tensors.pop("model.model.calibration")
    tensors["model.model.calibration.slopes"][:, 0] -= hybrid["caution"]  # which was taken off all the log odds


def _store_the_structures_prior(tree: dict[str, Any]) -> None:
    """Format 1 had structures over MFCC alone, and left their prior to the code."""
    typical = [(share * spread) ** 2 for share in (1, 0.2) for spread in [2.2] + [14] * 12]
    scorer = tree["model"].get("scorer", {})
    for holder in (tree["settings"], tree["model"], scorer):
        if "recipe" in holder:
            holder["recipe"] |= {"n_dims": 13, "typical": typical}
    tree["settings"]["choose_edges"], scorer["front"] = False, None


def _from_format_1(tree: dict[str, Any], tensors: Tensors) -> None:
    _store_the_hybrids_settings(tree, tensors)
    _store_the_structures_prior(tree)


MIGRATIONS: dict[int, Callable[[dict[str, Any], Tensors], None]] = {1: _from_format_1}
