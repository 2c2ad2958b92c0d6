"""The compiled core: the factor graph as arrays, its messages, and the values of contracts."""
