"""Decode every message of a bag with rosbags, and print what it holds as JSON.

rosbags shares no code with Espalier, so Go tests use this as a second opinion
on the bags that Espalier writes, and as the peer for its reading speed.
"""

import argparse
import dataclasses
import json
import math
import sys
import time
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

FILLER = "structure_needs_at_least_one_member"


def plain(value: Any) -> Any:
    """Turn a decoded value into what JSON can hold, without constants."""
    if dataclasses.is_dataclass(value):
        return {
            field.name: plain(getattr(value, field.name))
            for field in dataclasses.fields(value)
            if field.default is dataclasses.MISSING and field.name != FILLER
        }
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, list):
        return [plain(element) for element in value]
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return value


def describe(connection: Any) -> dict[str, Any]:
    """Start the report on a topic."""
    offered = [q.durability.name for q in connection.ext.offered_qos_profiles]
    return {
        "type": connection.msgtype,
        "latched": "TRANSIENT_LOCAL" in offered,
        "message_count": 0,
        "messages": [],
        "times": [],
    }


def read(bag: Path, names: list[str], count_only: bool) -> dict[str, Any]:
    """Decode the named topics, or all if none is named."""
    store = get_typestore(Stores.ROS2_JAZZY)
    started = time.process_time()
    with AnyReader([bag], default_typestore=store) as reader:
        wanted = [
            c for c in reader.connections if not names or c.topic in names
        ]
        topics = {c.topic: describe(c) for c in wanted}
        for connection, stamp, payload in reader.messages(wanted):
            message = reader.deserialize(payload, connection.msgtype)
            topic = topics[connection.topic]
            topic["message_count"] += 1
            if not count_only:
                topic["messages"].append(plain(message))
                topic["times"].append(stamp)
    return {
        "cpu_seconds": time.process_time() - started,
        "message_count": sum(t["message_count"] for t in topics.values()),
        "topics": topics,
    }


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bag", type=Path)
    parser.add_argument("--topic", action="append", default=[])
    parser.add_argument(
        "--count-only", action="store_true", help="decode, but keep nothing"
    )
    args = parser.parse_args()
    json.dump(read(args.bag, args.topic, args.count_only), sys.stdout)


if __name__ == "__main__":
    main()
