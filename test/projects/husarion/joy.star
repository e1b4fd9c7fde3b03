def matches(values, wanted):
    """Whether a list is what a port such as 0;1;0 asks for. An empty port asks for nothing."""
    return wanted == "" or list(values) == [float(part) for part in str(wanted).split(";")]
