"""Triggers that fire when a state of the phone begins or ends."""

import math
from typing import TYPE_CHECKING, Any

from agent.errors import Problem
from agent.language import phrase, tr
from scheduler.triggers import readings
from scheduler.triggers.readings import Kind

if TYPE_CHECKING:
    from scheduler.triggers.conditions import Condition

BATTERY_MARGIN = 5  # points above its level, at which a battery trigger is ready again
PLACE_MARGIN = 1.25  # radii from the centre, at which a place has been left
EARTH_RADIUS = 6_371_000


def _low(condition: "Condition", battery: dict[str, Any], was: bool | None) -> bool:
    return bool(battery["percentage"] < min(condition.level + BATTERY_MARGIN * bool(was), 100))


def _plugged(_: "Condition", battery: dict[str, Any], was: bool | None) -> bool:
    return bool(battery["plugged"] != "UNPLUGGED")


def _in_front(condition: "Condition", app: str | None, was: bool | None) -> bool | None:
    return None if app is None else app == condition.app


def _joined(condition: "Condition", wifi: dict[str, Any], was: bool | None) -> bool | None:
    state, network = wifi["supplicant_state"], wifi.get("ssid", "")
    if state != "COMPLETED":  # Roaming and new keys pass through these while the link stays up.
        return None if state.startswith(("ASSOC", "AUTH")) or state.endswith("HANDSHAKE") else False
    if condition.network and network == "<unknown ssid>":
        raise Problem(tr("Android hides the network's name. Turn Location on, and allow it for Termux:API."))
    return condition.network.casefold() in ("", network.casefold())


def _near(condition: "Condition", fix: dict[str, float], was: bool | None) -> bool | None:
    assert condition.place
    away, doubt = _metres(*condition.place, fix["latitude"], fix["longitude"]), fix["accuracy"]
    if away - doubt > condition.radius * PLACE_MARGIN:
        return False
    return None if doubt > condition.radius else bool(was) or away <= condition.radius


def _metres(*degrees: float) -> float:
    north, east, other_north, other_east = map(math.radians, degrees)
    across = math.cos(north) * math.cos(other_north) * math.sin((other_east - east) / 2) ** 2
    return 2 * EARTH_RADIUS * math.asin(min(math.sqrt(math.sin((other_north - north) / 2) ** 2 + across), 1))


KINDS = {
    "battery_below": Kind(
        readings.BATTERY,
        phrase("When the battery falls below {level}%"),
        phrase("battery below"),
        _low,
        needs="level",
    ),
    "charger_on": Kind(
        readings.BATTERY, phrase("When the charger is plugged in"), phrase("charger on"), _plugged
    ),
    "charger_off": Kind(
        readings.BATTERY,
        phrase("When the charger is unplugged"),
        phrase("charger off"),
        _plugged,
        on_ending=True,
    ),
    "wifi_join": Kind(
        readings.WIFI,
        phrase("When the phone joins Wi-Fi"),
        phrase("wifi join"),
        _joined,
        filters=("network",),
    ),
    "wifi_leave": Kind(
        readings.WIFI,
        phrase("When the phone leaves Wi-Fi"),
        phrase("wifi leave"),
        _joined,
        on_ending=True,
        filters=("network",),
    ),
    "place_enter": Kind(
        readings.PLACE,
        phrase("When the phone comes within {radius} m of {place}"),
        phrase("place enter"),
        _near,
        needs="place",
    ),
    "place_leave": Kind(
        readings.PLACE,
        phrase("When the phone leaves the {radius} m around {place}"),
        phrase("place leave"),
        _near,
        on_ending=True,
        needs="place",
    ),
    "app_open": Kind(readings.APP, phrase("When {app} opens"), phrase("app open"), _in_front, needs="app"),
}
