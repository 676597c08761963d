"""Once this package is installed, `"quadratic"` and `"rational:2"` work wherever a spec does."""

from lattice_am import tnorms

quadratic = tnorms.from_generator("1 - t^2")
rational = tnorms.family(
    "rational", formula="a*b / (p + (1 - p)*(a + b - a*b))", params={"p": (0, 100)}
)
