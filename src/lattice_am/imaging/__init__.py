"""Image files, noise models, error measures and saliency."""

from lattice_am.imaging.collection import prepare, read_all
from lattice_am.imaging.damage import NOISES, corrupt
from lattice_am.imaging.measures import exact_recall_rate, nmse, psnr, rnmse, ssim
from lattice_am.imaging.noise import (
    flip,
    gain,
    gamma,
    gaussian,
    offset,
    pepper,
    random_values,
    salt,
    salt_and_pepper,
    speckle,
)
from lattice_am.imaging.reading import read, read_frames
from lattice_am.imaging.regions import (
    change_background,
    occlude,
    replace_lower,
    rotate,
    shift,
    zoom,
)
from lattice_am.imaging.salience import SALIENCY_METHODS, saliency
from lattice_am.imaging.samples import sample_images
from lattice_am.imaging.writing import write

__all__ = [
    "NOISES",
    "SALIENCY_METHODS",
    "change_background",
    "corrupt",
    "exact_recall_rate",
    "flip",
    "gain",
    "gamma",
    "gaussian",
    "nmse",
    "occlude",
    "offset",
    "pepper",
    "prepare",
    "psnr",
    "random_values",
    "read",
    "read_all",
    "read_frames",
    "replace_lower",
    "rnmse",
    "rotate",
    "saliency",
    "salt",
    "salt_and_pepper",
    "sample_images",
    "shift",
    "speckle",
    "ssim",
    "write",
    "zoom",
]
