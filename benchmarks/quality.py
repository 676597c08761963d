"""How well the memories do on public data. These are errors and rates, not times."""

import numpy as np

import lattice_am as la
from benchmarks.common import data, header, photographs, row
from lattice_am import imaging


def choosing():
    memories = {
        "implicative": la.ImplicativeMemory(),
        "implicative, dual": la.ImplicativeMemory(dual=True),
        "implicative, minimum": la.ImplicativeMemory("minimum"),
        "morphological": la.MorphologicalMemory(),
        "projection": la.ProjectionMemory(),
        "projection, masked": la.ProjectionMemory(masking=True),
        "correlation": la.CorrelationMemory(),
        "potential field": la.PotentialFieldMemory(),
        "potential field, robust": la.PotentialFieldMemory(penalty="robust"),
        "nearest neighbour, L1": la.experiments.NearestNeighbour(1),
    }
    noises = ["pepper:0.3", "salt:0.3", "salt-and-pepper:0.3", "gaussian:0.05", "occlusion:0.4"]
    noises.append("background:0.6")
    table = la.experiments.sweep(photographs(128), memories, noises=noises, trials=40)
    header("mean RNMSE", *noises)
    for name, part in table.groupby("memory", sort=False):
        row(name, *(f"{e:.2g}" for e in part.groupby("noise", sort=False)["rnmse"].mean()))


def similar():
    images = photographs()
    halves = images.copy()
    halves[:, 256:] = 0
    damaged = imaging.pepper(images, 0.3, seed=0), halves
    header("8 × 512 × 512", "weights", "log10 RNMSE, 30% pepper", "half missing")
    for topology in ("full", "similar:19", "window:5", "blocks:256", "band:19"):
        memory = la.ImplicativeMemory(topology=topology).fit(images)
        errors = (np.mean([*map(imaging.rnmse, images, c, memory.recall(c))]) for c in damaged)
        row(topology, f"{memory.nbytes / 1e6:.1f} MB", *(f"{np.log10(e):.2f}" for e in errors))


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
        "uniform": {"saliency": None},
        **{method: {"saliency": method} for method in imaging.SALIENCY_METHODS},
        "barrier, robust": {"penalty": "robust"},
        "barrier, `hamacher:0`": {"tnorm": "hamacher:0"},
        "barrier, `lukasiewicz`": {"tnorm": "lukasiewicz"},
    }.items():
        memory = la.PotentialFieldMemory(**options).fit(images)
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
