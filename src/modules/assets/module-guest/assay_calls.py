"""How a Python module calls another. Assay, outside the sandbox, checks the edge and both schemas."""

import json
import os


class CallError(Exception):
    def __init__(self, code, message):
        super().__init__(message)
        self.code = code


def _pipe(name, mode):
    return open(os.path.join(os.environ["ASSAY_CALLS"], name), mode)


def call(target, value):
    if "ASSAY_CALLS" not in os.environ:
        raise CallError("no-edge", "No edge with `call = true` leaves this module.")
    request = json.dumps({"to": target, "in": value}, allow_nan=False)
    with _pipe("turn", "rb") as turn:
        turn.readline()
    try:
        with _pipe("ask", "w") as ask:
            print(request, file=ask)
        with _pipe("answer", "rb") as answer:
            reply = json.loads(answer.readline())
    finally:
        with _pipe("turn", "w") as turn:
            print(file=turn)
    if "error" in reply:
        raise CallError(**reply["error"])
    return reply["out"]
