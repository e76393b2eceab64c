"""Choices and limits that the command line shows before it loads anything heavy."""

from enum import StrEnum


class Method(StrEnum):
    HYBRID = "hybrid"
    RDSA = "rdsa"
    LDA_SVM = "lda-svm"
    SVM = "svm"
    LDA_LDA = "lda-lda"
    NN = "nn"
    NM = "nm"
    MD = "md"
    GM = "gm"
    HMM = "hmm"


class Frontend(StrEnum):
    MFCC = "mfcc"
    WHISPER = "whisper"


class Study(StrEnum):
    EDGES = "edges"
    ENSEMBLE = "ensemble"
    GRID = "grid"
    CHOICE = "choice"
    METHODS = "methods"
    SPEAKERS = "speakers"
    WARP = "warp"
    SVM = "svm"
    ERRORS = "errors"


class LabelFormat(StrEnum):
    CSV = ".csv"
    AUDACITY = ".txt"
    TEXTGRID = ".textgrid"
    ELAN = ".eaf"


SENSITIVITY = 0.5
PAUSE_S = 0.3
LANGUAGE = "en"  # of typed words
NEAR_MISS = 0.02  # the least confidence that is worth showing in running speech

OVERSHOOT_S = 0.05  # by which a label may overrun its recording, as rounded times do
WIDE_OVERSHOOT_S = 0.5  # what Kaldi allows

MAX_CLIP_S = 30
MAX_SOUND_S = 10  # in a stream, a longer sound is cut here
MAX_FILE_BYTES = 256 * 2**20
MAX_LISTING_BYTES = 256 * 2**20
MAX_MODEL_BYTES = 2 * 2**30
MAX_WORDS = 5_000
MAX_SPELLING = 200  # characters of a typed word
MAX_STORED_CLIPS = 20_000  # for the methods that keep every clip
MAX_SVM_WORDS = 1_000
