"""What a user chooses before training."""

from dataclasses import dataclass

from wordshape.errors import SettingError
from wordshape.names import Frontend, Method
from wordshape.structure import Recipe
from wordshape.structure.recipe import ENCODER_RECIPE


@dataclass(frozen=True)
class Settings:
    method: Method
    frontend: Frontend
    recipe: Recipe
    n_mixtures: int
    seed: int
    choose_edges: bool = False

    def __post_init__(self) -> None:
        if self.frontend is Frontend.WHISPER and self.method is Method.HMM:
            raise SettingError('The method "hmm" works on MFCC alone. "hybrid" has word HMMs on the whisper front end.')
        if self.choose_edges and self.method is not Method.RDSA:
            raise SettingError(f'Only the method "rdsa" chooses its edges, and not "{self.method}".')
        if not 1 <= self.n_mixtures <= 64:
            raise SettingError(f"The number of mixtures must be from 1 to 64, not {self.n_mixtures}.")
        if self.seed < 0:
            raise SettingError(f"The seed must be 0 or more, not {self.seed}.")

    @classmethod
    def parse(
        cls, method: str, frontend: str | None, recipe: Recipe, n_mixtures: int, seed: int, choose_edges: bool = False
    ) -> Settings:
        if frontend is None:
            frontend = Frontend.WHISPER if method == Method.HYBRID else Frontend.MFCC
        for name, value, choices in (("method", method, list(Method)), ("front end", frontend, list(Frontend))):
            if value not in choices:
                raise SettingError(f'There is no {name} "{value}". Choose from {", ".join(choices)}.')
        return cls(Method(method), Frontend(frontend), recipe, n_mixtures, seed, bool(choose_edges))


def recipe_for(method: str, frontend: str | None) -> Recipe:
    """The usual recipe for the frames of a method's structure. The hybrid's is over MFCC with either front end."""
    return ENCODER_RECIPE if frontend == Frontend.WHISPER and method != Method.HYBRID else Recipe()
