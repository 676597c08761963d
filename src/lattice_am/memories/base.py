"""The base of every memory: it keeps patterns, learns a rule from them, and recalls by it."""

import html
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar, Self

from lattice_am.arrays import Array, ChannelAxis
from lattice_am.encoding import FRACTIONS, REALS, Encoding
from lattice_am.encoding.labels import Axes, align
from lattice_am.errors import NotFittedError
from lattice_am.io.resources import format_bytes
from lattice_am.lattice.base import Lattice
from lattice_am.lattice.unit_interval import INTERVAL, UnitInterval
from lattice_am.memories import saving
from lattice_am.memories.parameters import Parametrised, copies, copy_attributes
from lattice_am.rules.base import Rule, Trace
from lattice_am.rules.batch import Batch
from lattice_am.rules.function import FunctionRule
from lattice_am.rules.patterns import TrainingSet, by_pattern, read_stack
from lattice_am.rules.recall import recall, trace


class OpenEnded(UnitInterval):
    """[0, 1] where values have a black and a white, and else any finite numbers."""

    encoding = REALS


class Memory(Parametrised, ABC):
    """An associative memory: it stores patterns, and recalls one from a damaged copy, the cue.

    Every memory has the methods of this class. To write your own, subclass it, keep each argument
    of `__init__` as an attribute of the same name, and give `learn`.

    Attributes:
        kind: Its name in files and on the command line; by default `MyOwnMemory` is `"my-own"`.
        takes_targets: Whether `learn` uses `data.Y`. If not, `fit` refuses targets.
        takes_reals: Whether patterns and cues may be any finite numbers, and not only fractions.
        iterates: Whether the step is repeated until nothing changes, or taken once.
        claims: The theorems that `laws.check` holds it to, such as `"perfect storage"`.
        given: The arrays that come from the user. Any others are learned, and go when they change.
        incremental: Learned arrays with a row for each pattern, which `learn` extends when patterns
            are added. Each rests on the parameter of its name alone.

    Examples:
        >>> class Nearest(Memory):
        ...     takes_targets = True
        ...
        ...     def learn(self, data):
        ...         return lambda cues: data.Y[abs(cues[:, None] - data.X).sum(2).argmin(1)]
        >>> Nearest().fit([[0.0, 1.0], [1.0, 0.5]]).recall([0.9, 0.9])
        array([1. , 0.5])
    """

    kind: ClassVar[str]
    takes_targets: ClassVar[bool] = False
    takes_reals: ClassVar[bool] = False
    iterates: ClassVar[bool] = False
    claims: ClassVar[tuple[str, ...]] = ()
    given: ClassVar[tuple[str, ...]] = ("patterns", "targets")
    incremental: ClassVar[tuple[str, ...]] = ()

    _fitted: tuple[dict[str, Any], Rule] | None = None

    def __init_subclass__(cls) -> None:
        # A subclass must not pass for its parent in a file.
        if "kind" not in vars(cls):
            words = re.findall(
                r"[A-Z]+(?![a-z])\d*|[^\W_][^\WA-Z_]*", cls.__name__.removesuffix("Memory")
            )
            cls.kind = "-".join(words).lower() or "memory"

    @abstractmethod
    def learn(self, data: TrainingSet) -> Rule | Callable[[Array], Any]:
        """Return the rule of recall: a `Rule`, or a function from rows of cues to rows of results.

        The function gets a batch of flat float64 cues, like the rows of `data.X`, and returns rows
        like those of `data.Y`. `fit`, `partial_fit`, `load` and unpickling all call `learn`.

        Args:
            data: The stored patterns, and their targets.
        """

    @property
    def lattice(self) -> Lattice:
        """The lattice of the patterns' elements: that of its algebra, or else [0, 1]."""
        if self.takes_reals:
            return OpenEnded()
        return INTERVAL if (algebra := self.working_algebra()) is None else algebra.lattice

    def read_extras(self, patterns: Array) -> dict[str, Array]:
        """Check the further keywords of `fit`. Override it, with those keywords, to take some.

        Args:
            patterns: The patterns of the same call.

        Returns:
            Named arrays with a row for each pattern, which `learn` finds in `data.arrays`.
        """
        return {}

    def fit(
        self, X: Any, Y: Any = None, *, channel_axis: ChannelAxis = "auto", **extras: Any
    ) -> Self:
        """Store the patterns X, in place of any others. They fix what values mean: `encoding_`.

        Args:
            X: An array of shape `(k, *pattern_shape)`, a list of patterns, or a frame. An array
                that looks like one colour photograph is refused: pass `[image]` or `list(X)`.
            Y: One target for each pattern, which recall then gives in place of the pattern. Such a
                memory is called heteroassociative.
            channel_axis: Which axis of one pattern holds an image's channels: 0, −1 or `None`. By
                default its shape says; if that is unclear, whatever needs to know is refused.
            **extras: What else this kind of memory takes for each pattern.

        Returns:
            The memory itself.

        Examples:
            >>> from lattice_am import SimilarityMemory
            >>> SimilarityMemory().fit([[0.0, 1.0], [1.0, 0.0]], [[0.25], [0.75]]).recall([0.9, 0])
            array([0.75])
        """
        return self.store(*self._read(X, Y, extras, {}), channel_axis=channel_axis)

    def partial_fit(self, X: Any, Y: Any = None, **extras: Any) -> Self:
        """Add patterns to those that are stored.

        Args:
            X: The new patterns, as for `fit`.
            Y: Their targets, if the earlier patterns have targets.
            **extras: The keywords of `fit`.

        Returns:
            The memory itself, as one `fit` of all the patterns would have left it. It can cost as
            much.

        Examples:
            >>> from lattice_am import ImplicativeMemory
            >>> ImplicativeMemory().fit([[0.0, 1.0]]).partial_fit([[1.0, 0.5]]).patterns_
            array([[0. , 1. ],
                   [1. , 0.5]])
        """
        if self._fitted is None:
            return self.fit(X, Y, **extras)
        old = self.rule_.data
        if "patterns" not in old.arrays:
            raise ValueError("a memory made from weights has no patterns to add to")
        channel_axis = extras.pop("channel_axis", old.encoding.stated_axis)
        new, axes = self._read(X, Y, extras, old.axes)
        if lone := new.keys() ^ (old.arrays.keys() & self.given):
            raise ValueError(f"give {min(lone)} with every call of fit and partial_fit, or none")
        joined = {name: old.joined_with(name, added) for name, added in new.items()}
        learned = {name: array for name, array in old.arrays.items() if name in self.incremental}
        return self.store(learned | joined, axes, self.rule_, channel_axis)

    def _read(
        self, X: Any, Y: Any, extras: dict[str, Any], axes: Mapping[str, Axes]
    ) -> tuple[dict[str, Array], dict[str, Axes]]:
        arrays, found, lattice = {}, {}, self.lattice
        arrays["patterns"], found["patterns"] = read_stack(
            lattice, X, "X", axes.get("patterns", ())
        )
        if Y is not None:
            arrays["targets"], found["targets"] = read_stack(
                lattice, by_pattern(Y, X, "Y"), "Y", axes.get("targets", ())
            )
        extras = {
            name: align(by_pattern(values, X, name), found["patterns"], name)
            for name, values in extras.items()
        }
        return arrays | self.read_extras(arrays["patterns"], **extras), found

    def store(
        self,
        arrays: Mapping[str, Array],
        axes: Mapping[str, Axes] = {},
        earlier: Rule | None = None,
        channel_axis: ChannelAxis = "auto",
    ) -> Self:
        """Learn from named arrays. `fit` and `load` end here, and a failure changes nothing.

        Args:
            arrays: `"patterns"`, and any others that the memory keeps.
            axes: For an array that came from a frame, the labels of a pattern's axes.
            earlier: In `partial_fit`, the rule of the patterns that were stored already.
            channel_axis: As for `fit`.

        Returns:
            The memory itself.
        """
        # The rule belongs to a copy, which checks the parameters and never sees them change.
        cls, params = type(self), copies(self.portable_params())
        learner = cls._from_copies(params)
        if "targets" in arrays and not self.takes_targets:
            raise ValueError(
                f"{type(self).__name__} is autoassociative and takes no targets; if its learn uses "
                "data.Y, set takes_targets = True"
            )
        algebra = learner.working_algebra()
        data = TrainingSet(learner.lattice, dict(arrays), axes, algebra, channel_axis)
        data.earlier = earlier
        rule = learner.learn(data)
        data.earlier = None
        if not isinstance(rule, Rule):
            # Each mask gets a new learner, since `learn` may keep what it learns in attributes.
            new_learner = partial(cls._from_copies, params) if self.takes_targets else None
            rule = FunctionRule(data, rule, new_learner)
        rule.iterates = rule.iterates or learner.iterates
        data.freeze()
        copy_attributes(learner, self, apart_from=params)
        object.__setattr__(self, "_fitted", (params, rule))
        return self

    def recall(
        self, cues: Any, *, steps: int | None = None, known: Any = None, cap: bool = True
    ) -> Array:
        """Recall from one cue, or from each of a batch.

        Args:
            cues: An array with the shape of a pattern, or a stack of them. A frame or a series is
                matched by its labels, and gives one back.
            steps: The most steps to take, in place of the memory's own rule.
            known: True where the cue is known; it broadcasts over channels and cues. Values
                elsewhere, NaN included, have no effect. A masked array, or `pd.NA`, brings its own.
            cap: Whether to clip float results to the bounds that theory gives, which makes stored
                patterns come back bit for bit. Turn it off only to check the kernels.

        Returns:
            A pattern for each cue, or a target if the memory has targets. Its dtype is the finer of
            the cue's and the stored one.

        Raises:
            ConvergenceError: If a memory that iterates reaches no fixed point within its limit.

        Examples:
            >>> from lattice_am import ImplicativeMemory
            >>> memory = ImplicativeMemory().fit([[0.25, 0.5, 1.0], [0.5, 0.75, 0.25]])
            >>> memory.recall([0.9, 0.9, 1.0], known=[False, False, True])
            array([0.25, 0.5 , 1.  ])
        """
        results: Array = recall(self.rule_, cues, known, steps, cap)
        return results

    def trace(
        self, cue: Any, *, steps: int | None = None, known: Any = None, cap: bool = True
    ) -> Trace:
        """Recall from one cue as `recall` does, and keep every state on the way.

        Args:
            cue: One cue.
            steps: As for `recall`.
            known: As for `recall`.
            cap: As for `recall`.

        Returns:
            The states, and whether the last is a fixed point. The first is the cue with its unknown
            elements filled in, and after a projection memory's masking.
        """
        return trace(self.rule_, cue, known, steps, cap)

    def compare(self, cue: Any, *, known: Any = None) -> tuple[Any, Any]:
        """Tell whether a cue lies below some stored pattern, and whether above some.

        A lattice memory's `recall` repairs a cue that lies below a pattern at every element, and
        that of its dual one that lies above. A cue that does neither needs `restore`.

        Args:
            cue: One cue, or a batch.
            known: True at the elements that count, as for `recall`.

        Returns:
            The two answers. For a batch, each is an array with a value for each cue.

        Examples:
            >>> from lattice_am import ImplicativeMemory
            >>> ImplicativeMemory().fit([[0.25, 0.5], [0.5, 0.75]]).compare([0.5, 0.0])
            (True, False)
        """
        if self.patterns_ is None:
            raise ValueError("a memory made from weights has no patterns to compare with")
        batch = Batch(self.rule_.data, cue, known)
        below, above = batch.map(self.rule_.data.compare).T
        return (below, above) if batch.is_stack else (bool(below[0]), bool(above[0]))

    def set_params(self, **params: Any) -> Self:
        """Change parameters; a fitted memory stores its patterns again under the new ones.

        Assigning to a parameter of a fitted memory does the same as this. `tnorm` and `algebra`
        stand for each other, and a call that fails changes nothing.

        Args:
            **params: The new values. A name such as `tnorm__p` reaches a parameter of the t-norm.

        Returns:
            The memory itself.

        Examples:
            >>> from lattice_am import ImplicativeMemory
            >>> ImplicativeMemory().set_params(tnorm="product", dual=True)
            ImplicativeMemory(tnorm='product', dual=True)
        """
        changed = self.with_params(**params)
        if self._fitted is not None:
            data = self.rule_.data
            kept = {*self.given, *(name for name in self.incremental if name not in params)}
            arrays = {name: array for name, array in data.arrays.items() if name in kept}
            changed.store(arrays, data.axes, channel_axis=data.encoding.stated_axis)
        copy_attributes(changed, self)
        return self

    def __setattr__(self, name: str, value: Any) -> None:
        if self._fitted is not None and name in self.parameters():
            self.set_params(**{name: value})
        else:
            super().__setattr__(name, value)

    @property
    def rule_(self) -> Any:
        """The `Rule` that it has learned."""
        if self._fitted is None:
            raise NotFittedError(f"this {type(self).__name__} is empty; call fit first")
        return self._fitted[1]

    @property
    def patterns_(self) -> Array | None:
        """The stored patterns, read-only; `None` for a memory made from weights."""
        patterns: Array | None = self.rule_.data.arrays.get("patterns")
        return patterns

    @property
    def targets_(self) -> Array | None:
        """The stored targets, read-only; `None` unless the memory is heteroassociative."""
        targets: Array | None = self.rule_.data.arrays.get("targets")
        return targets

    @property
    def encoding_(self) -> Encoding:
        """What the values and the axes of patterns and cues mean."""
        encoding: Encoding = self.rule_.data.encoding
        return encoding

    @property
    def target_encoding_(self) -> Encoding:
        """The same for the targets; without targets, `encoding_`."""
        encoding: Encoding = self.rule_.data.target_encoding
        return encoding

    @property
    def nbytes(self) -> int:
        """The bytes that recall needs, apart from `patterns_` and `targets_`."""
        return int(self.rule_.nbytes)

    @property
    def total_nbytes(self) -> int:
        """All the bytes that recall needs: `nbytes`, and the patterns and targets if it reads them.

        This is the size to report when you compare memories. Patterns count once, in the dtype in
        which they were stored.

        Examples:
            >>> from lattice_am import SimilarityMemory
            >>> memory = SimilarityMemory().fit([[0.0, 0.5, 1.0], [1.0, 0.5, 0.0]])
            >>> memory.nbytes, memory.total_nbytes  # six numbers of eight bytes
            (0, 48)
        """
        stacks = (self.patterns_, self.targets_) if self.rule_.reads_patterns else ()
        return self.nbytes + sum(stack.nbytes for stack in stacks if stack is not None)

    @property
    def holds_fractions(self) -> bool:
        """Whether it reads `uint8` and `uint16` patterns as levels, and not as numbers."""
        return self.lattice.encoding in (FRACTIONS, REALS)

    @cached_property
    def notes(self) -> Any:
        """Any JSON data of your own, which `save` keeps."""
        return {}

    def describe(self) -> dict[str, str]:
        """Return what `lattice-am info` and a notebook show: a line of text under each label."""
        facts = {"memory": repr(self)}
        arrays = self.rule_.data.arrays if self._fitted else {}
        for name in ("patterns", "targets", "weights"):
            if (stack := arrays.get(name)) is not None:
                shape, size = " × ".join(map(str, stack.shape[1:])), format_bytes(stack.nbytes)
                facts[name] = f"{len(stack)} of {shape}, {stack.dtype}, {size}"
        if arrays:
            facts["encoding"] = str(self.encoding_)
        if "targets" in arrays:
            facts["target encoding"] = str(self.target_encoding_)
        return facts

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><th>{name}</th><td style="text-align: left">{html.escape(text)}</td></tr>'
            for name, text in self.describe().items()
        )
        return f"<table>{rows}</table>"

    def save(self, path: str | Path) -> None:
        """Write the memory to a file, which `lattice_am.load` reads.

        Args:
            path: The `.npz` file. If writing fails, a file that was there stays as it was.
        """
        saving.save(path, type(self), self.rule_.data, self.__getstate__()["params"], self.notes)

    def __getstate__(self) -> dict[str, Any]:
        if self._fitted is None:
            return {"params": self.portable_params(), "arrays": {}, "notes": self.notes}
        params, data = self._fitted[0], self.rule_.data
        state = {"params": params, "arrays": data.arrays, "notes": self.notes, "axes": data.axes}
        return state | {"channel_axis": data.encoding.stated_axis}

    def __setstate__(self, state: dict[str, Any]) -> None:
        type(self).__init__(self, **state["params"])
        object.__setattr__(self, "notes", state["notes"])
        if state["arrays"]:
            self.store(
                state["arrays"], state["axes"], channel_axis=state.get("channel_axis", "auto")
            )
