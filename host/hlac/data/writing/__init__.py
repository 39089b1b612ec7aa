"""Adding labelled pictures to a dataset, in the form that it already has."""
