"""Left-to-right hidden Markov models: alignment, an utterance's events, and word models."""

from wordshape.hmm.chains import Chains, stretch
from wordshape.hmm.events import Events, fit_events
from wordshape.hmm.words import WordModels

__all__ = ["Chains", "Events", "WordModels", "fit_events", "stretch"]
