"""What a user chooses before training."""

from dataclasses import dataclass

from wordshape.errors import SettingError
from wordshape.names import Frontend, Method
from wordshape.structure import Recipe


@dataclass(frozen=True)
class Settings:
    method: Method
    frontend: Frontend
    recipe: Recipe
    n_mixtures: int
    seed: int

    def __post_init__(self) -> None:
        if self.frontend is Frontend.WHISPER and self.method is not Method.HYBRID:
            raise SettingError(
                f'The method "{self.method}" works on MFCC alone. Only "hybrid" takes the whisper front end.'
            )
        if not 1 <= self.n_mixtures <= 64:
            raise SettingError(f"The number of mixtures must be from 1 to 64, not {self.n_mixtures}.")
        if self.seed < 0:
            raise SettingError(f"The seed must be 0 or more, not {self.seed}.")

    @classmethod
    def parse(cls, method: str, frontend: str | None, recipe: Recipe, n_mixtures: int, seed: int) -> "Settings":
        if frontend is None:
            frontend = Frontend.WHISPER if method == Method.HYBRID else Frontend.MFCC
        for name, value, choices in (("method", method, list(Method)), ("front end", frontend, list(Frontend))):
            if value not in choices:
                raise SettingError(f'There is no {name} "{value}". Choose from {", ".join(choices)}.')
        return cls(Method(method), Frontend(frontend), recipe, n_mixtures, seed)
