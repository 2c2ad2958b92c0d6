"""The built-in mediators."""

MEDIATORS = {
    "max-sum": "hyperpact.protocol.mediation.mediators.max_sum:MaxSum",
    "centroid": "hyperpact.protocol.mediation.mediators.centroids:Centroid",
    "neighbours": "hyperpact.protocol.mediation.mediators.centroids:Neighbours",
    "hull-centroid": "hyperpact.protocol.mediation.mediators.centroids:HullCentroid",
    "hull-random": "hyperpact.protocol.mediation.mediators.centroids:HullRandom",
    "anneal": "hyperpact.protocol.mediation.mediators.anneal:Anneal",
}
