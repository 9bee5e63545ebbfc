"""city.json."""

from functools import partial
from pathlib import Path

from checker.decode import formats
from checker.decode.bits import Value
from checker.decode.messages import library_id
from checker.decode.numbers import rotated
from checker.decode.registry import LIBRARY_COMPONENTS, Motion, Prefab, Registry, Strategy
from checker.decode.replica import Entity, Replica
from checker.golden.characters import character_components
from checker.golden.definitions import read_definitions
from checker.golden.document import Node
from checker.golden.pages import table
from checker.golden.replication import FIRST_TICK, TOLERANCE

OWNER, PARENT = (component.id for component in LIBRARY_COMPONENTS)


def check_city(vectors: Node, protocol: Path) -> None:
    page = protocol / "city.md"
    rows = table(page, "number", "component", "strategy")
    listed = [{"id": library_id(int(r[0])), "name": r[1].strip("`"), "strategy": Strategy[r[2].upper()]} for r in rows]
    vectors["components"].expect(listed)
    prefabs = [Prefab(int(r[0]), r[1].strip("`"), Motion[r[2].upper()]) for r in table(page, "id", "name", "motion")]
    vectors["prefabs"].expect([vars(prefab) for prefab in prefabs])

    stood_up = {"name": "PedestrianStoodUp", "key": library_id(31), "layout": formats.struct([]).layout, "hex": b""}
    vectors["messages"].expect([stood_up])

    characters = character_components(protocol)
    definitions = [*LIBRARY_COMPONENTS, characters["Character"], characters["WalkInput"], *read_definitions(vectors)]
    replica = Replica(Registry(definitions))
    vectors["stream"]["hex"].decoded(partial(replica.apply, wrapped_tick=FIRST_TICK))
    city = _City(replica, {entry["name"].value: entry["id"].value for entry in vectors["components"]})
    vectors["stream"]["shown"].expect(dict(map(city.shown, replica.entities())), TOLERANCE)


class _City:
    """Tells entities apart by their components, as a client does."""

    def __init__(self, replica: Replica, component_ids: dict[str, int]) -> None:
        self._replica, self._ids = replica, component_ids

    def shown(self, entity: Entity) -> tuple[str, dict[str, Value]]:
        values = self._replica.registry.meanings(entity.components)
        has = {name: values[str(id_)] for name, id_ in self._ids.items() if str(id_) in values}
        if "Light" in has:
            return "light", _named("id state", has["Light"])
        placed = {"position": self._position(entity)}
        if "Vehicle" in has:
            fields = has["Vehicle"] + has["Pedals"] + has["Switches"] + has["Driver"]
            return "vehicle", placed | _named("id model throttle steering handbrake flags driver", fields)
        if "Pedestrian" in has:
            activity, fall = has["Activity"], entity.components[self._ids["Fallen"]]
            fields = [*has["Pedestrian"], activity[:4], activity[4:], fall]
            return "pedestrian", placed | _named("id skin animation_speed state custom_anim fall", fields)
        fields = [*has["Avatar"], entity.components[OWNER][0], *has["Seated"]]
        return "player", placed | _named("id client vehicle seat", fields)

    def _position(self, entity: Entity) -> list[float]:
        position = self._replica.status.metres(entity.segments[-1].position)
        if PARENT not in entity.components:
            return position
        (parent,) = (each for each in self._replica.entities() if [each.id] == entity.components[PARENT])
        turn = self._replica.status.quaternion(parent.segments[-1].rotation, parent.prefab.motion)
        return [origin + offset for origin, offset in zip(self._position(parent), rotated(position, turn), strict=True)]


def _named(names: str, values: list[Value]) -> dict[str, Value]:
    return dict(zip(names.split(), values, strict=True))
