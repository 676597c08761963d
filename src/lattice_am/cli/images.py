"""The command `corrupt`, and reading one image for a command."""

from pathlib import Path

from lattice_am.arrays import Array
from lattice_am.cli.common import Commands, Options, command, require_output


def read_one(path: Path, frame: int | None) -> Array:
    """Read one image, and speak of frames as the command line does."""
    from lattice_am import imaging

    frames = imaging.read_frames(path)
    if (frame is None and len(frames) > 1) or not 0 <= (frame or 0) < len(frames):
        raise ValueError(f"{path} has {len(frames)} frames; choose one with --frame, from 0")
    return frames[frame or 0]


def corrupt(options: Options) -> None:
    """Damage an image."""
    import numpy as np

    from lattice_am import imaging
    from lattice_am.imaging.noise import parse_noise

    require_output(options.output, [options.image])
    noises = [parse_noise(spec) for spec in options.noise or ["pepper"]]
    image, rng = read_one(options.image, options.frame), np.random.default_rng(options.seed)
    for name, level in noises:
        image = imaging.NOISES[name](image, level, seed=rng)
    imaging.write(options.output, image)


def add_commands(commands: Commands) -> None:
    """Add this module's commands."""
    parser = command(commands, corrupt)
    parser.add_argument("image", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument(
        "--noise",
        action="append",
        metavar="NAME[:LEVEL]",
        help="pepper (the default), salt, salt-and-pepper, gaussian, speckle, occlusion or "
        "background; repeat it to mix them",
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--frame", type=int, help="which frame of a file of several")
