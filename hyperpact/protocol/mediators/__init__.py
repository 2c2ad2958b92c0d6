"""The built-in mediators."""

MEDIATORS = {
    "max-sum": "hyperpact.protocol.mediators.max_sum:MaxSum",
    "centroid": "hyperpact.protocol.mediators.centroids:Centroid",
    "neighbours": "hyperpact.protocol.mediators.centroids:Neighbours",
    "hull-centroid": "hyperpact.protocol.mediators.centroids:HullCentroid",
    "hull-random": "hyperpact.protocol.mediators.centroids:HullRandom",
    "anneal": "hyperpact.protocol.mediators.anneal:Anneal",
}
