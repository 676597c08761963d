"""The command `corrupt`."""

from pathlib import Path

from lattice_am.cli.common import Commands, Options, add_force_option, command, require_output, say
from lattice_am.cli.layouts import add_table_options, read_layout


def corrupt(options: Options) -> None:
    """Damage an image, or each pattern of a table."""
    from lattice_am import datasets
    from lattice_am.datasets.patterns import channel_axis_after
    from lattice_am.imaging.damage import damage_each, parse_noise

    require_output(options.output, [options.image], force=options.force)
    noises = [parse_noise(spec) for spec in options.noise or ["pepper"]]
    layout = read_layout(options)
    given = datasets.read_originals(options.image, layout, options.frame)
    given.require_room(options.output)
    axis = channel_axis_after(layout, given.values)
    damaged = damage_each(given.values, noises, options.seed, axis)
    say(*given.write_results(options.output, damaged))


def add_commands(commands: Commands) -> None:
    """Add this module's commands."""
    parser = command(commands, corrupt)
    parser.add_argument("image", type=Path, help="an image, or a table of patterns")
    parser.add_argument("-o", "--output", type=Path, required=True)
    add_force_option(parser)
    parser.add_argument(
        "--noise",
        action="append",
        metavar="NAME[:LEVEL]",
        help="such as pepper (the default), salt:0.1 or gamma:2+gaussian; repeat it to mix them",
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--frame", type=int, help="which frame of a file of several")
    add_table_options(parser)
