"""The steps that a fit takes: Adam's, in the axes along which the gradients are uncorrelated.

Features come together, so their rows' gradients are much alike, and plain Adam is slow to tell
them apart. The method is SOAP (Vyas and others, 2024, arXiv 2409.11321).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_MOMENTUM, _VARIANCE_DECAY, _COVARIANCE_DECAY = 0.9, 0.98, 0.996
_STEPS_AN_AXES = 128  # finding the axes takes as long as several steps


@dataclass
class Soap:
    """Running averages of the gradients of a matrix, and the axes of its rows and columns."""

    mean: Floats
    variance: Floats  # along the axes
    row_covariance: Floats
    column_covariance: Floats
    row_axes: Floats
    column_axes: Floats

    @classmethod
    def new(cls, rows: int, columns: int) -> Self:
        shapes = [(rows, columns)] * 2 + [(rows, rows), (columns, columns)] * 2
        return cls(*(np.zeros(shape, np.float32) for shape in shapes))

    def direction(self, gradient: Floats, step: int) -> Floats:
        """Take in the gradient of step 1, 2 and so on, and return a step of about 1 a weight."""
        self.mean += (1 - _MOMENTUM) * (gradient - self.mean)
        self.row_covariance = _COVARIANCE_DECAY * self.row_covariance + gradient @ gradient.T
        self.column_covariance = _COVARIANCE_DECAY * self.column_covariance + gradient.T @ gradient
        if step % _STEPS_AN_AXES == 0 or step in (1, 8, 24, 64):
            self.row_axes = np.linalg.eigh(self.row_covariance).eigenvectors
            self.column_axes = np.linalg.eigh(self.column_covariance).eigenvectors
        self.variance += (1 - _VARIANCE_DECAY) * (self._turned(gradient) ** 2 - self.variance)
        typical = np.sqrt(self.variance / (1 - _VARIANCE_DECAY**step))
        # Along an axis with hardly any gradient, a whole step would be all noise.
        scaled = self._turned(self.mean) / (typical + 0.01 * typical.mean() + 1e-9)
        direction: Floats = self.row_axes @ scaled @ self.column_axes.T
        return direction

    def _turned(self, matrix: Floats) -> Floats:
        return self.row_axes.T @ matrix @ self.column_axes
