"""Order: bounds, joins and meets. `lattice_am.algebra` offers these with the algebras on them."""
