"""Every address that a local Ray binds, connects or sends to, as strace sees them. Needs Linux and strace.

With arguments, traces that command instead: `python benchmarks/bench_isolation.py pytest tests/actors`.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from ipaddress import ip_address
from pathlib import Path

SCENARIO = str(Path(__file__).parents[1] / "scenarios" / "lease.yaml")
JOBS = {
    "solve": ["solve", SCENARIO, "--party", "tenant"],
    "negotiate": ["negotiate", SCENARIO],
    "mediate": ["mediate", SCENARIO],
}
CALL = re.compile(r"^\d+ +(\w+)\(")
ADDRESS = re.compile(r'inet_addr\("([^"]+)"\)|inet_pton\(AF_INET6, "([^"]+)"')


def is_loopback(text):
    address = ip_address(text)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def traced(command):
    """How often each system call named each address, in the command and all that it starts."""
    with tempfile.NamedTemporaryFile("r") as log:
        calls = "trace=bind,connect,sendto,sendmsg,sendmmsg"
        tracer = ["strace", "--follow-forks", "--seccomp-bpf", "-s", "4", "-e", calls, "-o", log.name]
        subprocess.run([*tracer, *command], check=True, stdout=subprocess.DEVNULL)  # Waits for every process.
        return Counter(
            (call[1], four or six)
            for line in log
            if (call := CALL.match(line))
            for four, six in ADDRESS.findall(line)
        )


def main():
    if not shutil.which("strace"):
        return print("Skipped: strace is not installed.")
    commands = {
        name: [sys.executable, "-m", "hyperpact", *job, "--ray", "local"] for name, job in JOBS.items()
    }
    print("| Command | Binds | Connections and sends | Beyond loopback |\n|---|---|---|---|")
    outside = set()
    for name, command in ({" ".join(sys.argv[1:]): sys.argv[1:]} if sys.argv[1:] else commands).items():
        seen = traced(command)
        binds = sum(count for (call, _), count in seen.items() if call == "bind")
        beyond = sorted(f"{call} {address}" for call, address in seen if not is_loopback(address))
        print(f"| `{name}` | {binds} | {seen.total() - binds} | {', '.join(beyond) or 'none'} |")
        outside.update(beyond)
    sys.exit(bool(outside))


if __name__ == "__main__":
    main()
