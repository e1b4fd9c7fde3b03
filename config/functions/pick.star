def of_joint(names, values, joint):
    """A joint's position, velocity or effort, wherever the message lists it."""
    return values[names.index(joint)]

def worst_level(statuses, part):
    return max([s.level for s in statuses if s.name == part])

def _is_a(detection, label, score):
    return any([r.hypothesis.class_id == label and r.hypothesis.score >= score for r in detection.results])

def Nearest(seen, label = "", score = 0.8):
    """The object of a class that is nearest to the camera. It fails if there is none."""
    found = [d.bbox.center for d in seen.detections if _is_a(d, label, score)]
    if not found:
        return None
    return {"object": geometry.stamped(min(found, key = geometry.distance), seen.header)}

def PlanGrasp(object, clearance = 0.1, reach = 0.85):
    """A grasp from above, with the tool's z axis down. It fails if the object is out of reach."""
    if geometry.distance(object) > reach:
        return None
    at, yaw = object.pose.position, geometry.rpy(object)[2]
    grasp = geometry.stamped(geometry.pose(at.x, at.y, at.z, roll = math.pi, yaw = yaw), object.header)
    return {"grasp": grasp, "pre_grasp": geometry.offset(grasp, z = -clearance)}
