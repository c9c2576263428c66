#!/usr/bin/env python3
"""An engine behind a pipe, whose bodies drift. $UNRULY is its answer to a step, or Python."""

import json
import os
import sys

states = []
for line in sys.stdin:
    call, reply = json.loads(line), "{}"
    if call["call"] == "describe":
        reply = os.environ.get("GREETING", '{"name": "piped", "features": "contacts"}')
    elif call["call"] == "create":
        dt = call["dt"]
    elif call["call"] == "add_body":
        states.append({"body": call["id"], **call["state"]})
    elif call["call"] == "step":
        for state in states:
            state["position"][0] += dt * state["velocity"][0]
        reply = os.environ.get("UNRULY", json.dumps({"states": states}))
        if reply.startswith("import "):
            exec(reply)
    print(reply + "\n", end="", flush=True)  # In one write, even if Python is unbuffered.
