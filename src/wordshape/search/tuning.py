"""The search's tuned numbers. A step is 20 ms, and scores are mean cosines less the background's share."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Belief:
    """From scores to log odds."""

    bar: float = 0.39  # the adapted score at which the odds are even
    spread: float = 0.04
    implausible: float = -2.5  # the spotter's odds under which it counts against a match,
    veto: float = 1.5  # and how steeply
    caution: float = 2.5  # off the spotter's odds of a short word, which its own language hides in many others
    short_s: tuple[float, float] = (0.5, 0.7)  # the lengths between which that caution fades
    rare: float = 4.0  # matches an hour of about one score, beyond which a word is taken to be common
    least_hours: float = 0.1  # since a few matches in a moment show no rate


@dataclass(frozen=True)
class SearchTuning:
    session_s: float = 3600  # the most that is held in memory, and adapted to, at once
    steps_per_state: float = 2.5  # coarser than the models' states, since words in a sentence are said fast
    holding: tuple[float, ...] = (0.01, 0, 0, 0, 0, 0.01, 0.02, 0.04)  # the cost of holding a state 1, 2, ... steps
    background: float = 0.5  # the share of a step's best cosine with the background that every state loses
    half_trust: int = 6000  # steps of speech at which what a recording shows of itself counts for half
    shrinkage: float = 1.0  # of its covariance
    n_sounds: int = 512  # in its own background, at most
    n_teachers: int = 10  # each word's best matches, which show how this voice differs from those that taught
    stiffness: float = 1.0  # the ridge on that map
    n_pool: int = 100  # each word's best matches, which are compared with one another
    temperature: float = 0.04  # a match that scores this much less counts e times less as an example
    feedback: float = 0.7  # the weight of a match's likeness to the other good matches
    n_rounds: int = 2
    floor: float = 0.15  # a match that scores this is judged, however many are better
    belief: Belief = field(default_factory=Belief)
