"""A proxy that changes the replies of a real worker, so that no test depends on a clock.

Usage: scripted_worker.py SCRIPT WORKER_COMMAND...
SCRIPT is JSON. For each op it has the fields to replace; a list gives one value for each process.
"""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

script = json.loads(sys.argv[1])
with Path(script["log"]).open("a+") as log:
    log.seek(0)
    number = len(log.readlines())
    print(os.environ["UNIQ_HASH_SEED"], file=log)

parent = socket.socket(fileno=os.dup(3))
near, far = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
os.dup2(far.fileno(), 3)
far.close()
worker = subprocess.Popen(sys.argv[2:], pass_fds=[3])
os.close(3)

while True:
    message, files, *_ = socket.recv_fds(parent, 1 << 16, 3)
    if not message:
        break
    op = json.loads(message)["op"]
    reply = {"status": "ok"}
    if op != "time":
        socket.send_fds(near, [message], files)
        reply = json.loads(near.recv(1 << 16))
    for field, value in script.get(op, {}).items():
        reply[field] = value[number % len(value)] if isinstance(value, list) else value
    parent.send(json.dumps(reply).encode())
near.close()
worker.wait()
