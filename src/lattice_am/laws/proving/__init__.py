"""Proofs: about formulas over the real numbers, and about memories over any algebra.

`paths`, `reals` and `functions` run ordinary Python code on unknown real numbers, and `prover` asks
whether it can return False. `definitions` and `constructions` make such code of a subject's
formula, and `tactics` chooses how to decide a claim about it. `memories` proves the theorems from
the axioms.

Four things keep a slip from becoming a proof. A tree of `cases` is closed only if every half of
every split is. A fact is cited only through `verdicts`, with proofs of its hypotheses. `values`
tries each verdict on numbers. And `certificates` lets another solver replay it.
"""
