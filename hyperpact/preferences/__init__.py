"""A party's normalised utility, the queries that strategies ask of it, and scenarios."""
