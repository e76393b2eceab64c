"""What a model file holds: each kind of record, the class that it becomes, and its entries.

The file's names are the ones here, whatever the classes are called. A field that is not listed is not stored, and takes
its default. Any change to the names or entries of a released format needs a migration.
"""

from wordshape.classify import Ensemble, Gaussians, Machines, Neighbours, StreamMachines, TwoStage
from wordshape.classify.fda import Projections
from wordshape.frontend.cepstral import Cepstra
from wordshape.frontend.encoder import Encoder
from wordshape.frontend.frontend import FrontEnd
from wordshape.frontend.space import Layer, Space
from wordshape.hmm import Chains, WordModels
from wordshape.hmm.network import Costs
from wordshape.hmm.templates import Templates
from wordshape.recognizer.advice import Advice, Note
from wordshape.recognizer.hybrid import Hybrid
from wordshape.recognizer.hybrid.confidence import Calibration
from wordshape.recognizer.hybrid.contrast import Contrast
from wordshape.recognizer.hybrid.parts import Parts, Search
from wordshape.recognizer.hybrid.tones import Tones
from wordshape.recognizer.hybrid.typed import Typed
from wordshape.recognizer.papers import HmmModel, PaperModel, StructureModel
from wordshape.recognizer.patterns import Patterns, Spotting
from wordshape.recognizer.sequences import Sequencing
from wordshape.recognizer.settings import Settings
from wordshape.recognizer.trained import Trained
from wordshape.structure import Recipe

RECORDS: dict[str, tuple[type, str]] = {
    "Trained": (Trained, "settings words takes n_speakers advice model typed sequencing pause_s"),
    "Settings": (Settings, "method frontend recipe n_mixtures seed choose_edges"),
    "Recipe": (Recipe, "n_events stream_width root full_covariance delta_streams n_dims typical"),
    "Advice": (Advice, "accuracy basis notes"),
    "Note": (Note, "kind text words"),
    # The front end
    "FrontEnd": (FrontEnd, "cepstra encoder space reach cleaning"),
    "Cepstra": (Cepstra, "warps n_bands floor_db mean_share"),
    "Encoder": (Encoder, "sha256"),
    "Space": (Space, "projection sketcher talk quiet"),
    "Layer": (Layer, "weights bias"),
    # The hybrid
    "Hybrid": (Hybrid, "front recipe parts patterns takes n_rivals several_voices weights sharpness calibration"),
    "Parts": (Parts, "search chains templates structure tones typed"),
    "Typed": (Typed, "words head_start calibration"),
    "Tones": (Tones, "shapes twins everywhere"),
    "Search": (Search, "proposer steps_per_state beam n_best warp_cost warp_sharpness contrast rough_axes n_exact"),
    "Contrast": (Contrast, "least_steps beam gain"),
    "Chains": (Chains, "sizes moves entry leave"),
    "Templates": (Templates, "centre whitening states softness"),
    "Calibration": (Calibration, "cues slopes prior_power"),
    "Patterns": (Patterns, "spotting sizes states sketches bars"),
    "Spotting": (Spotting, "holding background worst weakest gate spread"),
    # Words in a row
    "Sequencing": (Sequencing, "word_slopes pause_slopes costs quiet against talk silent centring swapped miscounted"),
    "Costs": (Costs, "model stays skip trim"),
    # The papers' methods
    "PaperModel": (PaperModel, "scorer sharpness"),
    "StructureModel": (StructureModel, "recipe classifier front"),
    "HmmModel": (HmmModel, "models"),
    "WordModels": (WordModels, "states chains"),
    "Ensemble": (Ensemble, "projections means vote"),
    "Projections": (Projections, "centre subsets weights"),
    "Gaussians": (Gaussians, "centre weights biases"),
    "Neighbours": (Neighbours, "centre rows counts"),
    "Machines": (Machines, "centre scale rows counts alphas intercepts"),
    "TwoStage": (TwoStage, "streams joint words"),
    "StreamMachines": (StreamMachines, "streams machines"),
}
