"""Times this kernel and ipykernel through the same client, turn by turn.

Prints the medians, in milliseconds, as JSON.
"""

import json
import statistics
import time
from collections import defaultdict

from jupyter_client.manager import KernelManager

STARTS = 61
CELLS = 200
ENDS = 20  # cells at each end of a session whose median stands for that end

# The cell that makes a session grow by a function and a variable.
GROWING = {
    "assay": "func f{n}(x int) int {{ return x + {n} }}\nv{n} := f{n}(1)\nv{n}",
    "python3": "def f{n}(x): return x + {n}\nv{n} = f{n}(1)\nv{n}",
}


def execute(client, code):
    start = time.perf_counter()
    reply = client.execute_interactive(code, output_hook=lambda message: None, timeout=120)
    assert reply["content"]["status"] == "ok", reply["content"]
    return 1000 * (time.perf_counter() - start)


def connect(name):
    manager = KernelManager(kernel_name=name)
    manager.start_kernel()
    client = manager.client()
    client.start_channels()
    return manager, client


def launch(name):
    manager, client = connect(name)
    client.wait_for_ready(timeout=120)  # ends by waiting 200 ms for stray output
    return manager, client


def stop(manager, client):
    client.stop_channels()
    manager.shutdown_kernel()


def main():
    times = {name: defaultdict(list) for name in GROWING}
    for _ in range(STARTS):
        for name in GROWING:
            start = time.perf_counter()
            manager, client = launch(name)
            execute(client, "1 + 1")
            times[name]["start"].append(1000 * (time.perf_counter() - start))
            stop(manager, client)

            start = time.perf_counter()
            manager, client = connect(name)
            reply = client.execute("1 + 1", reply=True, timeout=120)
            times[name]["direct"].append(1000 * (time.perf_counter() - start))
            assert reply["content"]["status"] == "ok", reply["content"]
            stop(manager, client)

    kernels = {name: launch(name) for name in GROWING}
    for _ in range(CELLS):
        for name, (_, client) in kernels.items():
            times[name]["trivial"].append(execute(client, "1 + 1"))
    for n in range(CELLS - ENDS):
        for name, (_, client) in kernels.items():
            execute(client, GROWING[name].format(n=n))
    # The old session's last cells take turns with a new session's first ones.
    fresh = {name: launch(name) for name in GROWING}
    for n in range(ENDS):
        for name, cell in GROWING.items():
            times[name]["first"].append(execute(fresh[name][1], cell.format(n=n)))
            times[name]["200th"].append(execute(kernels[name][1], cell.format(n=CELLS - ENDS + n)))
    for manager, client in [*kernels.values(), *fresh.values()]:
        stop(manager, client)

    print(json.dumps({f"{name}-{what}": statistics.median(values) for name in times for what, values in times[name].items()}))


if __name__ == "__main__":
    main()
