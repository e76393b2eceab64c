"""Array types.

Fitted parameters are frozen dataclasses whose array fields name their axes, as in
`Annotated[Floats, "words features"]`. The model file's loader holds a stranger's arrays to those names.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]  # float32, except where scikit-learn callers bring float64
Ints: TypeAlias = NDArray[np.int64]
