"""Compiled loops over any scalar functions, their disk cache and their threads.

Nothing here names a t-norm. A `Fold` is a pair of scalar functions, such as (max, T) or
(min, I), and every matrix operation of the library is one of its methods.
"""
