"""The search for planes on which discriminant analysis tells classes apart.

`selection` picks from the `search_space` by each plane's `separation` of the classes, once for each
of the `feature_maps`. `search` cross-validates all that and fits the `discriminant`.
`zoned_search` then tries the layouts of `zones`, and `tables` makes the winner whole numbers.
"""
