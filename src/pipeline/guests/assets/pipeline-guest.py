"""Runs Python nodes, each in a fork of one warm process. worker.ts describes the wire format.

The warm process never holds a node's data: the fork reads the request, and the reply is copied out by the kernel.
"""
import ctypes
import gc
import json
import marshal
import os
import site
import sys
from _ast import PyCF_ONLY_AST

REPLIES, REQUESTS = 3, 4
LARGEST_READ = 2**18
FILE = "<node>"
SCRATCH = ["/tmp", "/dev", "/dev/shm", "/dev/mqueue", os.environ.get("HOME", "/")]
SHARED_STATE = ["/proc/sysvipc/shm", "/proc/sysvipc/msg", "/proc/sysvipc/sem", "/proc/net/unix", "/proc/self/limits"]
PR_SET_DUMPABLE, PR_SET_CHILD_SUBREAPER, MFD_CLOEXEC = 4, 36, 1
encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


def compiled(code, names):
    """Joins syntax trees, since indenting the text would change its multi-line strings."""
    module = compile("def node(%s): pass" % ",".join(names), FILE, "exec", PyCF_ONLY_AST)
    module.body[0].body += compile(code, FILE, "exec", PyCF_ONLY_AST).body
    return compile(module, FILE, "exec")


def compiled_once(code, names, map_id):
    """A map's first fork leaves the compiled code for the others. No node's code runs while that file is open."""
    if os.pread(last_compiled, len(map_id), 0) == map_id:
        return marshal.loads(os.pread(last_compiled, os.lseek(last_compiled, 0, os.SEEK_END), len(map_id)))
    module = compiled(code, names)
    os.ftruncate(last_compiled, 0)
    # The id goes last, so that it never stands before a part of the code.
    dumped = marshal.dumps(module)
    if os.pwrite(last_compiled, dumped, len(map_id)) == len(dumped):
        os.pwrite(last_compiled, map_id, 0)
    return module


def function_of(module):
    scope = {"__name__": "__main__", "json": json, "sys": sys}
    exec(module, scope)
    return scope["node"]


def encode_result(value):
    try:
        return encode(value)
    except (TypeError, ValueError) as error:
        if str(error) == "Circular reference detected":
            raise
        path = os.path.join(os.path.dirname(__file__), "pipeline-values.py")
    values = {"__name__": "values"}
    with open(path, "rb") as file:
        exec(compile(file.read(), path, "exec"), values)
    return values["encode"](value, encode)


def describe(error):
    frames = []
    trace = error.__traceback__
    while trace:
        code = trace.tb_frame.f_code
        if code.co_filename == FILE:
            frames.append({"line": trace.tb_lineno, "name": "" if code.co_name == "node" else code.co_name})
        trace = trace.tb_next
    message = str(error)
    if isinstance(error, SyntaxError) and error.filename == FILE:
        frames, message = [{"line": error.lineno or 1, "name": ""}], error.msg
    elif isinstance(error, SystemExit):
        message = "%s. A node gives its result with return." % (error.code or 0)
    advice = vars(error).get("assay_advice")
    return {"type": type(error).__name__, "message": message, "advice": advice, "frames": frames[-20:]}


def read(size):
    """With no file object: each page of memory that a fork touches is copied, and that is most of what a node costs."""
    parts = []
    while size:
        parts.append(os.read(REQUESTS, min(size, LARGEST_READ)) or os._exit(0))
        size -= len(parts[-1])
    return b"".join(parts)


def answer():
    request, inputs = [read(int(size)).decode() for size in read(22).split()]
    os.close(REQUESTS)
    try:
        request = json.loads(request)
        code, names, map_id = request["code"], request["names"], request.get("mapId")
        module = compiled_once(code, names, map_id.encode()) if map_id else compiled(code, names)
        os.close(last_compiled)
        for name, value in request["env"].items():
            os.environ[name] = value
        if request["importsFromFolder"]:
            sys.path.insert(0, os.getcwd())
        if "numpy.random" in sys.modules:
            # Every fork would else draw the same numbers.
            sys.modules["numpy.random"].seed()
        return "=" + encode_result(function_of(module)(*json.loads(inputs)))
    except BaseException as error:
        return "!" + encode(describe(error))


def run_node(reply):
    try:
        os.close(REPLIES)
        own = os.getpid()
        text = answer()
        if os.getpid() == own:
            rest = text.encode("utf-8", "backslashreplace")
            while rest:
                rest = rest[os.write(reply, rest):]
        # Closes the files that the node left open, which _exit would not.
        gc.collect()
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(0)


def add_packages(folder):
    """They come after the standard library, and before the packages of the system."""
    known = sys.path[:]
    site.addsitedir(folder)
    added = [path for path in sys.path if path not in known]
    sys.path[:] = sorted(added + known, key=lambda path: 1 if path in added else 2 * path.endswith("-packages"))


def preload(name):
    try:
        __import__(name)
    except Exception:
        pass  # The node's own import will say why.


def surroundings():
    """What a node could leave changed for the next. A folder's ctime moves with anything done to it or in it.

    That of the message queues counts only whole seconds, but their folder's size moves with each queue.
    """
    state = [os.getpriority(os.PRIO_PROCESS, 0), os.get_blocking(2)]
    for path in SCRATCH:
        stat = os.access(path, os.F_OK) and os.stat(path)
        state.append(stat and (stat.st_ctime_ns, stat.st_mtime_ns, stat.st_size, stat.st_mode))
    return state + [os.pread(fd, 4096, 0) for fd in watched]


def has_descendants():
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
        return True
    except ChildProcessError:
        return False


def serve():
    clean = surroundings()
    while True:
        reply = libc.memfd_create(b"reply", MFD_CLOEXEC)
        child = os.fork()
        if child == 0:
            run_node(reply)
        status = os.waitpid(child, 0)[1]
        code = os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status)
        reusable = not has_descendants() and surroundings() == clean
        marker, size, sent = os.urandom(8).hex().encode(), os.fstat(reply).st_size, 0
        os.set_blocking(2, True)
        os.write(2, marker)
        os.write(REPLIES, b"%d %s %d %d\n" % (size, marker, reusable, code))
        while sent < size:
            sent += os.sendfile(REPLIES, reply, sent, size - sent) or sys.exit(1)
        os.close(reply)


# A node may not look into this process, and whatever a node leaves running becomes its child.
libc = ctypes.CDLL(None)
libc.prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
# Not os.memfd_create, which conda's Python is built without.
last_compiled = libc.memfd_create(b"compiled", MFD_CLOEXEC)
watched = [os.open(path, os.O_RDONLY) for path in SHARED_STATE if os.path.exists(path)]
del sys.path[0]
for variable, use in [("ASSAY_PACKAGES", add_packages), ("ASSAY_PRELOAD", preload)]:
    for entry in filter(None, os.environ.pop(variable, "").split(":")):
        use(entry)
if hasattr(sys, "set_int_max_str_digits"):
    sys.set_int_max_str_digits(0)
sys.stdout.reconfigure(line_buffering=True, encoding="utf-8", errors="backslashreplace")
# The compiler builds its tables on first use. Done here, no fork has to.
encode(function_of(compiled("return [x]", ["x"]))(json.loads("1")))
# What is left to collect here, each fork would have to.
gc.collect()
gc.freeze()
serve()
