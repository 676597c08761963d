"""How well the memories do on public data. These are errors and rates, not times."""

import math

import numpy as np

import lattice_am as la
from benchmarks.common import GRAY, data, header, photographs, row
from lattice_am import experiments, imaging
from lattice_am.io.resources import format_bytes

FIELD_AND_DISTANCES = {
    "potential field": "potential-field",
    **{name: f"similarity:similarity={name.lower()}" for name in ("L1", "L2", "correlation")},
}


def public_images(name):
    return np.load(data("patterns") / f"{name}.npz")["images"]


def _data_sets():
    """Yield a name, how many patterns to store, and the patterns, with the unstored ones last."""
    for name, file in {
        "CIFAR-10": "cifar10",
        "MNIST": "mnist",
        "Fashion-MNIST": "fashion-mnist",
    }.items():
        yield f"1,000 {name}", 1000, public_images(file)
    yield (
        "36 ORL faces",
        36,
        [next(iter(imaging.read_all(data("faces") / f"s{n}").values())) for n in range(1, 41)],
    )
    others = [path for path in sorted(data("gray512").glob("*.png")) if path.stem not in GRAY]
    yield "8 photographs", 8, [*photographs(128), *imaging.read_all(others, (128, 128)).values()]


def right_pattern():
    if data("patterns") is None:
        return
    shares = {}
    header("right pattern, mean of the ten", *FIELD_AND_DISTANCES)
    for name, count, patterns in _data_sets():
        board = experiments.leaderboard(
            patterns, FIELD_AND_DISTANCES, experiments.DAMAGE, count, 100, time_limit=math.inf
        )
        shares[name] = board.pivot(index="noise", columns="memory", values="right")
        row(name, *(f"{shares[name][memory].mean():.1%}" for memory in FIELD_AND_DISTANCES))
    print()
    header("the field (the best of the three)", *shares)
    for noise in experiments.DAMAGE:
        pairs = (table.loc[noise, list(FIELD_AND_DISTANCES)] for table in shares.values())
        row(noise, *(f"{field:.0%} ({max(others):.0%})" for field, *others in pairs))


def leaderboard():
    if data("patterns") is None:
        return
    board = experiments.leaderboard(
        public_images("fashion-mnist"),
        noises=experiments.DAMAGE,
        counts=[10, 100],
        time_limit=math.inf,
    )
    table, shares = experiments.standings(board), experiments.capacity(board)
    header("Fashion-MNIST", "setting", "right of 10", "right of 100", "RNMSE", "bytes")
    for _, cells in table.iterrows():
        rights = (f"{share:.0%}" for share in shares.loc[cells["memory"]])
        row(
            cells["memory"],
            cells["setting"],
            *rights,
            f"{cells['RNMSE']:.2g}",
            format_bytes(cells["bytes"]),
        )


def choosing():
    memories = {
        "implicative": "implicative",
        "implicative, dual": "dual-implicative",
        "implicative, minimum": "implicative:tnorm=minimum",
        "morphological": "morphological",
        "projection": "projection",
        "projection, masked": "projection:masking=true",
        "subspace": "subspace",
        "potential field": "potential-field",
        "nearest neighbour, L1": "similarity",
    }
    noises = ["pepper:0.3", "salt:0.3", "salt-and-pepper:0.3", "gaussian:0.05", "occlusion:0.4"]
    noises.append("background:0.6")
    images, options = photographs(128), {"noises": noises, "trials": 40}
    header("mean RNMSE", *noises)
    for table in (
        experiments.sweep(images, "implicative", rules="restore", **options),
        experiments.sweep(images, memories, **options),
    ):
        for name, part in table.groupby("memory", sort=False):
            row(name, *(f"{e:.2g}" for e in part.groupby("noise", sort=False)["rnmse"].mean()))


def similar():
    images = photographs()
    halves = images.copy()
    halves[:, 256:] = 0
    damaged = imaging.pepper(images, 0.3, seed=0), halves
    header("8 × 512 × 512", "size", "log10 RNMSE, 30% pepper", "half missing")
    for topology in ("full", "similar:19", "window:5", "blocks:256", "band:19"):
        memory = la.ImplicativeMemory(topology=topology).fit(images)
        errors = (np.mean([*map(imaging.rnmse, images, c, memory.recall(c))]) for c in damaged)
        row(
            topology, f"{memory.total_nbytes / 1e6:.1f} MB", *(f"{np.log10(e):.2f}" for e in errors)
        )


def faces():
    from sklearn.neighbors import KNeighborsClassifier

    from lattice_am.estimators import MemoryClassifier

    if (folder := data("faces")) is None:
        return
    people = np.array([list(imaging.read_all(folder / f"s{n}").values()) for n in range(1, 41)])
    train, test = people[:, :5].reshape(200, -1) / 255, people[:, 5:].reshape(200, -1) / 255
    labels = np.repeat(np.arange(40), 5)
    header("ORL faces: five stored, five tested", "accuracy")
    for name, classifier in {
        "`ProjectionMemory(masking=True)`": MemoryClassifier(la.ProjectionMemory(masking=True)),
        "nearest neighbour, L1": KNeighborsClassifier(1, p=1),
        "nearest neighbour, L2": KNeighborsClassifier(1, p=2),
    }.items():
        row(name, f"{classifier.fit(train, labels).score(test, labels):.1%}")


def saliency():
    from sklearn.metrics import roc_auc_score

    if (folder := data("saliency")) is None:
        return
    images, masks = (
        np.array(list(imaging.read_all(folder / name, (128, 128)).values()))
        for name in ("images", "masks")
    )
    masks, halves = masks > 127, images.copy()
    halves[:, 64:] = 0
    behind = [
        np.where(masks[..., None], images, np.roll(images, k, axis=0)) for k in (1, 7, 13, 29)
    ]

    def four_times(noise, level):
        return [noise(images, level, seed=seed) for seed in range(4)]

    damage = {
        "salt and pepper 0.3": four_times(imaging.salt_and_pepper, 0.3),
        "Gaussian 0.25": four_times(imaging.gaussian, 0.25),
        "speckle 0.5": four_times(imaging.speckle, 0.5),
        "another's background": behind,
        "salt and pepper 0.7": four_times(imaging.salt_and_pepper, 0.7),
        "lower half black": [halves],
    }
    header("50 photographs, recalled exactly", "AUC", *damage)
    for name, options in {
        "the default": {"penalty": "auto"},
        "quadratic, uniform": {"saliency": None},
        **{f"quadratic, {method}": {"saliency": method} for method in imaging.SALIENCY_METHODS},
        "robust, barrier": {"penalty": "robust"},
        "quadratic, barrier, `hamacher:0`": {"tnorm": "hamacher:0"},
        "quadratic, barrier, `lukasiewicz`": {"tnorm": "lukasiewicz"},
    }.items():
        memory = la.PotentialFieldMemory(**{"penalty": "quadratic"} | options).fit(images)
        method = options.get("saliency", "barrier")
        maps = [imaging.saliency(x, method) if method else np.ones((128, 128)) for x in images]
        auc = np.mean(
            [roc_auc_score(m.ravel(), s.ravel()) for m, s in zip(masks, maps, strict=True)]
        )
        rates = (
            np.mean(
                [memory.trace(cue, steps=50).index == n for s in stacks for n, cue in enumerate(s)]
            )
            for stacks in damage.values()
        )
        row(name, f"{auc:.3f}", *(f"{rate:.1%}" for rate in rates))
