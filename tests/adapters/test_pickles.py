"""What the adapters pickle can be opened by later releases."""

import importlib
import io
import pickle
import pickletools

import pytest
from checkpoints import CHECKPOINTS
from sample_policies import play
from selector_fixtures import FIXTURES, load

from opselect import AdaptivePursuit, Selector, Solutions, advance
from opselect.adapters.deap import AdaptiveVariation
from opselect.storage.migrations.adapters import upgrade

ADAPTERS = ["alns", "deap", "optuna", "pymoo-mating", "pymoo-variant"]
VERSION_1 = FIXTURES / "checkpoints-v1"
VERSION_3 = FIXTURES / "checkpoints-v5"  # The folder has the number of the selector's format.
SAVED_ADAPTERS = [VERSION_1, VERSION_3, *sorted(FIXTURES.glob("adapters-v*"))]
EACH_FOLDER = pytest.mark.parametrize(
    "folder", sorted(FIXTURES.glob("checkpoints-v*")), ids=lambda path: path.name
)
EACH_POLICY = pytest.mark.parametrize("policy", ["AdaptivePursuit", "Auto"])


def selector_in(checkpoint):
    for attribute in ("mating", "sampler"):
        checkpoint = getattr(checkpoint, attribute, checkpoint)
    return (checkpoint["adaptive"] if isinstance(checkpoint, dict) else checkpoint).selector


@pytest.mark.parametrize("folder", SAVED_ADAPTERS, ids=lambda path: path.name)
@EACH_POLICY
@pytest.mark.parametrize("name", ADAPTERS)
def test_a_checkpoint_opens_whole_and_goes_on(folder, name, policy):
    path = folder / f"{name}-{policy}.pickle"
    before = [row["uses"] for row in selector_in(load(path)).summary().rows()]
    _, go_on = CHECKPOINTS[name]
    after = go_on(load(path))
    assert all(later >= earlier for later, earlier in zip(after, before, strict=True))
    assert sum(after) > 1.5 * sum(before) > 0


@EACH_FOLDER
@EACH_POLICY
def test_choices_and_small_objects_open(folder, policy):
    saved = load(folder / f"objects-{policy}.pickle")
    choice, unpicklable = saved["choices"]
    assert (choice.operator, unpicklable.name) == ({"min": min, "max": max}[choice.name], "lambda")
    rows = saved["selector"].summary().rows()
    assert [row["uses"] for row in saved["summary"].rows()] == [row["uses"] for row in rows]
    assert str(saved["summary"]).startswith("operator")
    saved["selector"].update(choice, 1.0)
    assert saved["selector"].pending == 0
    assert saved["from JSON"].spawn([abs, round], "repair").select().operator in (abs, round)
    assert play(saved["own policy"], 30).count(2) == 28
    improvement, relative, dominated_share = saved["measures"]
    assert [improvement(4, 3), relative(4, 3), saved["detector"].update(1)] == [1, 0.25, True]
    assert dominated_share(saved["solutions"], saved["solutions"]).tolist() == [2 / 3, 0, 1 / 3]


@pytest.fixture
def version_3(monkeypatch):
    """The attributes that a released pickle holds, before they are upgraded."""

    def read(name):
        with monkeypatch.context() as patch:
            states = []
            patch.setattr(
                "opselect.adapters.adapter.upgrade", lambda s: upgrade(states.append(s) or s)
            )
            pickle.loads((VERSION_3 / f"{name}-AdaptivePursuit.pickle").read_bytes())
        return states[0]

    return read


@pytest.mark.parametrize(("objectives", "reward"), [([1], None), ([1, 2], advance)])
def test_deap_saved_with_several_objectives_is_still_paid_advance(objectives, reward, version_3):
    state = version_3("deap") | {"_parents": [], "_previous": Solutions([objectives])}
    assert upgrade(state)["reward"] is reward


def test_a_saved_sampler_keeps_its_options_and_loses_only_choices_that_it_never_made(version_3):
    state = version_3("optuna")
    vars(state["_child_generation_strategy"]).update(_crossover_prob=0.7, _mutation_prob=0.1)
    later = Selector(2).select_many(99)[-1]
    upgraded = upgrade(state | {"_ended": [*state["_ended"], (later, 1.0, 0.0)]})
    assert [own[0] for own in upgraded["_ended"]] == [own[0] for own in state["_ended"]] != []
    assert upgraded["_running"] == state["_running"]
    wanted = {"population_size": 6, "crossover_prob": 0.7, "mutation_prob": 0.1}
    assert wanted.items() <= upgraded["_options"].items()


def names_in(checkpoint):
    """Each module and name that loading would look up. Protocol 3 spells them out in one opcode."""
    opcodes = pickletools.genops(io.BytesIO(pickle.dumps(checkpoint, protocol=3)))
    return {tuple(argument.split()) for opcode, argument, _ in opcodes if opcode.name == "GLOBAL"}


@pytest.mark.parametrize("origin", ["new", "version 1"])
@pytest.mark.parametrize("name", ADAPTERS)
def test_a_checkpoint_names_only_what_the_adapter_exports(name, origin):
    start, go_on = CHECKPOINTS[name]
    if origin == "new":
        checkpoint = start(AdaptivePursuit())
    else:
        checkpoint = pickle.loads((VERSION_1 / f"{name}-AdaptivePursuit.pickle").read_bytes())
    public = importlib.import_module(f"opselect.adapters.{name.split('-')[0]}")
    ours = {each for each in names_in(checkpoint) if "adapters" in each[0].split(".")}
    assert ours
    assert ours <= {(public.__name__, exported) for exported in public.__all__}
    copied = pickle.loads(pickle.dumps(checkpoint))
    assert go_on(copied) == go_on(checkpoint)


@pytest.mark.parametrize("name", ADAPTERS)
def test_a_later_version_is_refused(name, monkeypatch):
    checkpoint = CHECKPOINTS[name][0](AdaptivePursuit())
    monkeypatch.setattr("opselect.adapters.adapter.VERSION", 99)
    with pytest.raises(ValueError, match=r"format version 99.*upgrade opselect"):
        pickle.loads(pickle.dumps(checkpoint))


def test_a_version_that_was_never_released_is_refused(monkeypatch):
    checkpoint = CHECKPOINTS["alns"][0](AdaptivePursuit())
    monkeypatch.setattr("opselect.adapters.adapter.VERSION", 2)
    with pytest.raises(ValueError, match=r"version 2, which only development.*a new adapter"):
        pickle.loads(pickle.dumps(checkpoint))


class Solver:
    def __init__(self):
        self.adaptive = AdaptiveVariation([self.cross], [self.flip])

    def cross(self, first, second):
        return first, second

    def flip(self, individual):
        return (individual,)


def test_operators_may_refer_back_to_the_adapter():
    selector = pickle.loads(pickle.dumps(Solver().adaptive.selector))
    assert selector.operators["cross"].__self__.adaptive.selector is selector
