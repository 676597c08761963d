"""A rule is one fitted update. Here is the path from a cue to its result, which all rules take."""
