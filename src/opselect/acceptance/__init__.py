"""Whether a search goes on from a child: annealing that finds its own temperature."""
