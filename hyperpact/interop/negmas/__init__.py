"""NegMAS's negotiators in our seats, and our strategies in its mechanisms."""
