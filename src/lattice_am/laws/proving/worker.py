"""Z3 in a process of its own: a query comes in as a line of JSON, and its answer goes out as one.

Z3 counts its steps, but one step on large numbers can take hours, and heeds neither a time limit
nor Ctrl-C. A process can always be ended. This file is run as a script, and imports only Z3.
"""

import faulthandler
import json
import signal
import sys
from typing import Any


def _number(value: Any) -> Any:
    """Write a fraction as text, and a root as its rank and its polynomial's coefficients."""
    if hasattr(value, "as_fraction"):
        return str(value.as_fraction())
    return [value.index(), *(coefficient.as_long() for coefficient in reversed(value.poly()))]


def _serve() -> None:
    import z3

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    print(json.dumps("ready"), flush=True)
    search = None
    for line in sys.stdin:
        query = json.loads(line)
        faulthandler.dump_traceback_later(query["seconds"], exit=True)
        if query["search"] != search:
            # In a context of its own, a search is not steered by those that came before it.
            search, context, counted = query["search"], z3.Context(), 0
        tactic = query["tactic"]
        solver = z3.Tactic(tactic, context).solver() if tactic else z3.SimpleSolver(ctx=context)
        try:
            solver.set(ctrl_c=False, **query["options"])
            solver.from_string(query["text"])
        except z3.Z3Exception as error:
            print(json.dumps({"error": str(error)}), flush=True)
            continue
        status, values = str(solver.check()), {}
        for name in query["wanted"] if status == "sat" else ():
            value = solver.model().eval(z3.Real(name, context), model_completion=True)
            values[name] = _number(value)
        before, counted = counted, getattr(solver.statistics(), "rlimit_count", counted)
        faulthandler.cancel_dump_traceback_later()
        print(
            json.dumps({"status": status, "work": counted - before, "values": values}), flush=True
        )


if __name__ == "__main__":
    _serve()
