# relay.cjs, for an image that has Python and no Node.
import asyncio
import base64
import itertools
import sys
import threading

clients = {}
ids = itertools.count(1)
loop = asyncio.new_event_loop()


def send(text):
    print(text, end="", flush=True)


class Client(asyncio.Protocol):
    def connection_made(self, transport):
        self.id = str(next(ids))
        clients[self.id] = transport
        send(f"open {self.id}\n")

    def data_received(self, data):
        send(f"data {self.id} {base64.b64encode(data).decode()}\n")

    def connection_lost(self, error):
        del clients[self.id]
        send(f"end {self.id}\n")


def deliver(kind, id, data=""):
    if id in clients and kind == "data":
        clients[id].write(base64.b64decode(data))
    elif id in clients:
        clients[id].close()


# On a thread, so that replies are still taken while the loop waits on a full pipe.
def read_replies():
    for line in sys.stdin:
        loop.call_soon_threadsafe(deliver, *line.split())


loop.run_until_complete(loop.create_server(Client, sys.argv[-2], int(sys.argv[-1])))
send(".")
threading.Thread(target=read_replies).start()
loop.run_forever()
