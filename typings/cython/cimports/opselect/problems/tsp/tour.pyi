from opselect.problems.tsp.tour import Tour as Tour
