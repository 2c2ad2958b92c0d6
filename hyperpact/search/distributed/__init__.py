"""Max-sum on a graph that is cut into shards, whatever carries their messages."""
