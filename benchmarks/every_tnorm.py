"""What other t-norms, dtypes and calls cost, beside the quickest of their kind."""

from functools import partial

import numpy as np

import lattice_am as la
from benchmarks.common import data, header, once, photographs, row, seconds, show_ratio, show_time
from lattice_am import imaging
from lattice_am.relations import compose
from lattice_am.topology import Band

ARCHIMEDEAN = {
    "Einstein": "einstein",
    "Frank(2)": "frank:2",
    "Dombi(2)": "dombi:2",
    "Yager(2.5)": "yager:2.5",
    "Aczél-Alsina(2)": "aczel-alsina:2",
    "Schweizer-Sklar(2)": "schweizer-sklar:2",
    "Sugeno-Weber(2)": "sugeno-weber:2",
    "a formula": "a*b / (3 - 2*(a + b - a*b))",
    "a generator": "generator:(1 - t^2) / t",
}
OTHERS = {
    "Dubois-Prade(0.5)": "dubois-prade:0.5",
    "Mayor-Torrens(0.6)": "mayor-torrens:0.6",
    "an ordinal sum": 'ordinal-sum:[[0, 0.5, "product"], [0.5, 1, "frank:2"]]',
    "a rational uninorm": "a*b / (a*b + (1 - a)*(1 - b))",
}


def _new_cues(spec, images, noise):
    """Return the mean time for a noisy copy of each image, after other copies have warmed it up."""
    memory = la.LatticeMemory(spec).fit(images)
    for seed in range(2):
        cues = [imaging.NOISES[noise](image, seed=8 * seed + n) for n, image in enumerate(images)]
        mean = np.mean([once(partial(memory.recall, cue))[0] for cue in cues])
    return mean


def full_recall():
    levels = photographs(256)
    for name, images, specs in (
        ("`uint8`", levels, ARCHIMEDEAN | OTHERS),
        ("float64", levels / 255, ARCHIMEDEAN | OTHERS),
    ):
        header(
            f"full recall, 8 × 256², {name}", "pepper", "over product", "Gaussian", "over product"
        )
        product = {}
        for label, spec in {"product": "product", "Łukasiewicz": "lukasiewicz", **specs}.items():
            cells = []
            for noise in ("pepper", "gaussian"):
                own = _new_cues(spec, images, noise)
                cells += [show_time(own), show_ratio(own / product.setdefault(noise, own))]
            row(label, *cells)
        print()


def sparse_recall():
    specs = {"product": "product", "Łukasiewicz": "lukasiewicz"} | ARCHIMEDEAN | OTHERS
    specs |= {"Dombi(20)": "dombi:20", "Yager(0.3)": "yager:0.3"}
    levels, topologies = photographs(256), ("band:19", "window:5")
    for images in (levels, levels / 255, levels / np.float32(255), photographs(32) / 255):
        cues, product = [imaging.NOISES[n](images[0], seed=0) for n in ("pepper", "gaussian")], None
        names = (f"`{t}`, {work}" for t in topologies for work in ("fit", "pepper", "Gaussian"))
        header(f"8 × {images.shape[1]}², {images.dtype}, over product", *names)
        for label, spec in specs.items():
            times = []
            for memory in (la.LatticeMemory(spec, topology) for topology in topologies):
                calls = partial(memory.fit, images), *(partial(memory.recall, x) for x in cues)
                times += [seconds(call, 0.03) for call in calls]
            product = product or times
            cells = map(show_ratio, np.divide(times, product))
            row(label, *(map(show_time, times) if times is product else cells))
        print()


def large_products(size=1024):
    A, B = np.random.default_rng(0).random((2, size, size))
    header(f"{size}³", "float64", "over max-plus", "float32", "over max-plus")
    specs = {"max-plus": "max-plus", "product": "product", "Łukasiewicz": "lukasiewicz"}
    for label, spec in (specs | ARCHIMEDEAN).items():
        cells = []
        for dtype in (np.float64, np.float32):
            product = partial(compose, A.astype(dtype), B.astype(dtype))
            own, sums = (seconds(partial(product, s), 0.3) for s in (spec, "max-plus"))
            cells += [show_time(own), show_ratio(own / sums)]
        row(label, *cells)


def other_calls():
    rng = np.random.default_rng(0)

    def show(name, slow, quick):
        row(name, show_time(slow), show_time(quick), show_ratio(slow / quick))

    header("call", "time", "the other", "ratio")
    X, cues = rng.random((3, 10)), rng.random((1000, 10))
    memories = (la.ImplicativeMemory(topology=topology).fit(X) for topology in (Band(3), None))
    show(
        "1,000 cues of 10 elements: `Band(3)` over full",
        *(seconds(partial(memory.recall, cues)) for memory in memories),
    )
    if (folder := data("faces")) is None:
        return
    faces = np.array([f for n in range(1, 41) for f in imaging.read_all(folder / f"s{n}").values()])
    memory = la.ImplicativeMemory().fit(faces)
    noisy = np.array([imaging.gaussian(face / 255, seed=0) for face in faces[::4]])
    levels = np.rint(255 * noisy).astype(np.uint8)
    show(
        "400 ORL faces, 100 cues: floats over `uint8`",
        *(seconds(partial(memory.recall, cues)) for cues in (noisy, levels)),
    )
    digits = np.load(data("patterns") / "mnist.npz")["images"]
    digits = np.resize(digits, (5001, *digits.shape[1:]))
    fitted = (la.ImplicativeMemory().fit(digits[:-1]) for _ in range(10))
    show(
        "5,000 MNIST digits: `partial_fit` of one more over `fit`",
        min(once(partial(memory.partial_fit, digits[-1:]))[0] for memory in fitted),
        seconds(lambda: la.ImplicativeMemory().fit(digits[:-1])),
    )
