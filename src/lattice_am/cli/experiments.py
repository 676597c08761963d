"""The commands `demo` and `reproduce`."""

from pathlib import Path

from lattice_am.arrays import Array
from lattice_am.cli.common import (
    Commands,
    Options,
    add_force_option,
    add_run_options,
    claim_folder,
    claim_sweep,
    command,
    positive,
    require_output,
    say,
)
from lattice_am.io.resources import format_bytes

_DEMO_FIGURE = "lattice-am-demo.png"


def demo(options: Options) -> None:
    """Store eight photographs, damage some, repair them, and draw the results."""
    from lattice_am.experiments.demo import run
    from lattice_am.experiments.figures import require_format

    require_output(path := options.output or Path(_DEMO_FIGURE), [], force=options.force)
    require_format(path)
    if not options.output:
        claim_folder(Path(), [_DEMO_FIGURE], replace=options.force)
    print(f"Storing eight {options.size} x {options.size} photographs. A first run also compiles.")
    outcomes = run(path, options.size)
    print(f"\n{'damage':27}{'memory':24}{'RNMSE':>9}{'bytes':>10}{'fit':>10}{'recall':>10}")
    for damage, memory, runner, answer in outcomes:
        print(
            f"{damage:27}{memory:24}{answer.rnmse:9.2g}{format_bytes(runner.nbytes):>10}"
            f"{runner.fit_seconds:8.3f} s{answer.seconds:8.3f} s"
        )
    print("\nRNMSE is the result's squared error over the cue's: 0 is exact, and 1 is no help.")
    print("Bytes count all that recall needs, with the stored images where it reads them.")
    print(f"The figure is {path}")


def _images(paths: list[Path], size: int, colour: bool) -> dict[str, Array]:
    from lattice_am import imaging

    if paths:
        return imaging.read_all(paths, (size, size), colour=colour)
    return imaging.sample_images(size, colour=colour)


def reproduce(options: Options) -> None:
    """Run a paper's experiments, on the bundled photographs or on your own."""
    from lattice_am.experiments import saliency, scafim, to_markdown

    folder = options.output or Path(f"{options.paper}-results")
    paper = scafim if options.paper == "scafim" else saliency
    if paper is scafim:
        trials_by_size = {scafim.SMALL: options.trials or 100, scafim.LARGE: options.large_trials}
    else:
        trials_by_size = {saliency.SIZE: options.trials or 20}
    sizes = [size for size, trials in trials_by_size.items() if trials]
    by_size = {size: _images(options.images, size, colour=paper is saliency) for size in sizes}
    for size in sizes:
        claim_sweep(options, folder, paper.files(size), paper.checkpoint(size))
    running = {"n_jobs": options.jobs, "resume": options.resume, "force": options.force}
    for size, images in by_size.items():
        trials = trials_by_size[size]
        print(f"{len(images)} images of {size} x {size}, {trials} trials a cell\n")
        table = paper.reproduce(images, folder, options.seed, trials=trials, **running)
        print(to_markdown(table), flush=True)
    say(f"the tables and figures are in {folder}")


def _count(text: str) -> int:
    return 0 if text == "0" else positive(text)


def add_commands(commands: Commands) -> None:
    """Add this module's commands."""
    showing = command(commands, demo)
    showing.add_argument("-o", "--output", type=Path, help=f"by default {_DEMO_FIGURE}")
    showing.add_argument("--size", type=positive, default=512, help="pixels a side")
    add_force_option(showing)

    reproducing = command(commands, reproduce)
    reproducing.add_argument("paper", choices=("scafim", "saliency"))
    reproducing.add_argument("images", nargs="*", type=Path, default=[], help="files or folders")
    reproducing.add_argument("-o", "--output", type=Path, help="a folder; by default PAPER-results")
    reproducing.add_argument("--trials", type=positive, help="100 for scafim, 20 for saliency")
    reproducing.add_argument(
        "--large-trials", type=_count, default=20, help="for scafim at 512 x 512; 0 leaves it out"
    )
    add_run_options(reproducing, resumes=True)
