LOCATIONS = {
    "location1": {"x": -1.0, "y": -0.5, "yaw": -2.25},
    "location2": {"x": 0.5, "y": 4.0, "yaw": 0.785},
    "location3": {"x": 4.0, "y": 0.5, "yaw": 1.571},
    "location4": {"x": 2.75, "y": 2.5, "yaw": -1.571},
}

def SetLocations():
    """The C++ node reads a file, and shuffles the names. A function has neither files nor chance."""
    return {"num_locs": len(LOCATIONS), "loc_names": list(LOCATIONS), "loc_poses": LOCATIONS}

def GetLocationFromQueue(loc_names):
    if not loc_names:
        return None
    return {"target_location": loc_names[0], "loc_names": loc_names[1:]}
