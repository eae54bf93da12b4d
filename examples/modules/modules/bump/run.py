import re


class BadVersion(Exception):
    code = "EVERSION"


def level_of(changes, major):
    types = {change["type"] for change in changes}
    if any(change["breaking"] for change in changes):
        return "major" if major > 0 else "minor"
    if "feat" in types:
        return "minor"
    return "patch" if types & {"fix", "perf"} else "none"


def next(request):
    found = re.fullmatch(r"(v?)([0-9]+)\.([0-9]+)\.([0-9]+)", request["version"])
    if not found:
        raise BadVersion(f"{request['version']} is not a version such as 1.2.3.")
    major, minor, patch = map(int, found.groups()[1:])
    level = level_of(request["changes"], major)
    if level == "none":
        return {"version": request["version"], "level": level}
    numbers = {"major": (major + 1, 0, 0), "minor": (major, minor + 1, 0), "patch": (major, minor, patch + 1)}
    return {"version": found[1] + ".".join(map(str, numbers[level])), "level": level}
