from opselect.problems.cvrp.routes import Routes as Routes
