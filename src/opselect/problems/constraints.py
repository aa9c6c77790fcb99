"""How instance files name the constraints that the built-in searches do not model.

To ignore one would be to solve another problem without a word, so each reader refuses them.
"""

import re

# Parts of the keywords, sections and types with which other problems extend TSPLIB's format.
ROUTING = {
    "WINDOW|TW$": "time windows",
    "SERVICE": "service times",
    "DISTANCE$|DISTANCE_LIMIT|DURATION|MAX.*LENGTH|ROUTE_LENGTH": "a limit on a route's length",
    "PICKUP|BACKHAUL|VRPB|SPD|PDP|PDTSP": "pickups",
    "MDVRP|VEHICLES_DEPOT": "several depots",
    "PRIZE|PCVRP|PCTSP": "optional customers",
    "RELEASE": "release times",
    "FIXED_COST|UNIT_.*COST|CAPACITY_SECTION|HFVRP": "vehicles with costs or sizes of their own",
    "RELOAD|MTVRP": "several trips for a vehicle",
    "OVRP": "routes that do not return",
    "ACVRP|ATSP": "asymmetric distances",
    "FIXED_EDGE": "edges that must be used",
    "EDGE_DATA|HCP": "edges that may not be used",
    "PRECEDENCE|SOP$": "an order among the visits",
    "GTSP": "groups of which one city is visited",
}
TSP = ROUTING | {
    "SALESM[AE]N|VEHICLE|MTSP": "several tours",
    "CAPACITY|DEMAND|VRP$": "loads and a capacity",
}
# Words in the captions of flow-shop files.
FLOW_SHOP = {
    r"DUE.?(DATE|TIME)|DEADLINE|\bDUE\W*(\d|$)": "due dates",
    r"(RELEASE|READY).?(DATE|TIME)|\bRELEASE\W*(\d+\W+\d|$)": "release dates",
    r"SET.?UP.?TIME|\bSET.?UPS?\W*(\d+\W+\d|$)|\bSSD\b|SDST|CHANGEOVER": "set-up times",
    r"\bNO.?WAIT": "jobs that may not wait",
    r"\bNO.?IDLE": "machines that may not stand idle",
    "BLOCKING|BUFFER": "limited room between machines",
    r"TIME.?LAG|TRANSPORT\w*.TIME": "delays between machines",
    "PRECEDENCE": "an order among the jobs",
    r"FACTORIES|PER.STAGE|PARALLEL.MACHINE|(HYBRID|FLEXIBLE).FLOW": "machines in parallel",
}


def meaning(text: str, names: dict[str, str]) -> str | None:
    """The constraint in `names` that `text` speaks of, if any."""
    return next((names[pattern] for pattern in names if re.search(pattern, text.upper())), None)


def refuse_constraint(text: str, names: dict[str, str], where: str = "") -> None:
    """Raise `ValueError` if `text` speaks of one of the constraints in `names`."""
    if constraint := meaning(text, names):
        raise ValueError(
            f"{where}{text[:60]} means {constraint}, which this search does not model: "
            "delete it, and any numbers that belong to it, to solve the problem without"
        )
